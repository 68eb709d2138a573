// Looking things up in a model.
#include "core/model/model.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "core/graph/graph.h"
#include "core/text/text.h"

const char *const hn_kind_names[] = {"yes_no", "any", "one", "grade"};
const char *const hn_task_names[] = {"classes", "binary", "regression", "multilabel"};
const char *const hn_precision_names[] = {"fp32", "fp16", "int8"};
const char *const hn_filter_names[] = {"bilinear", "bicubic", "lanczos", "box", "nearest"};
const char *const hn_tag_names[HN_TAG_COUNT] = {"modality", "body_part", "view"};
const char *const hn_head_input_names[] = {"probabilities", "logits", "values",
                                           "logits_and_answers"};
const char *const hn_extra_names[] = {"visible", "where", "subject", "maps"};
const char *const hn_activation_names[] = {"none", "relu", "gelu", "silu", "sigmoid", "tanh"};

void hunch_model_free(hunch_model *model) {
    if (model) {
        free(model->tables);
        hn_file_unmap(&model->file);
        hn_arena_free(&model->arena);
        free(model);
    }
}

const void *hn_model_tables(const hunch_model *model, void *(*make)(const hunch_model *)) {
    void *found = model->tables;
    void *made = found ? NULL : make(model);
    if (made && atomic_compare_exchange_strong(&((hunch_model *)model)->tables, &found, made)) {
        return made;
    }
    free(made);
    return found;
}

const char *hunch_model_path(const hunch_model *model) {
    return model->path;
}

static bool lists(hn_codes checksums, const char *checksum) {
    for (size_t i = 0; i < checksums.count; i++) {
        if (strcmp(checksum, checksums.codes[i]) == 0) {
            return true;
        }
    }
    return false;
}

bool hn_model_answers_to(const hunch_model *model, const char *checksum) {
    return strcmp(checksum, model->checksum) == 0 || lists(model->earlier, checksum);
}

const char *hn_model_root(const hunch_model *model) {
    for (size_t i = 0; i < model->forerunner_count; i++) {
        const hn_codes own = model->forerunners[i].checksums; // Its own, and then its root.
        if (model->forerunners[i].first_labels && own.count > 0) {
            return own.codes[own.count > 1];
        }
    }
    return model->earlier.count ? model->earlier.codes[0] : model->checksum;
}

const hn_forerunner *hn_model_forerunner(const hunch_model *model, const char *checksum) {
    for (size_t i = 0; i < model->forerunner_count; i++) {
        if (lists(model->forerunners[i].checksums, checksum)) {
            return &model->forerunners[i];
        }
    }
    return NULL;
}

bool hn_model_shares_outputs(const hunch_model *model, const char *checksum) {
    const hn_forerunner *forerunner = hn_model_forerunner(model, checksum);
    return hn_model_answers_to(model, checksum) || (forerunner && forerunner->first_labels);
}

bool hn_model_takes_up(const hunch_model *model, const char *checksum) {
    return hn_model_answers_to(model, checksum) || hn_model_forerunner(model, checksum);
}

bool hunch_model_has_policy(const hunch_model *model) {
    return model->policy_path || model->policy.text.size;
}

const char *hunch_model_policy_path(const hunch_model *model) {
    return model->policy_path;
}

const char *hunch_model_name(const hunch_model *model) {
    return model->name;
}

const char *hunch_model_notice(const hunch_model *model) {
    return model->notice;
}

hunch_task hunch_model_task(const hunch_model *model) {
    return model->task;
}

const char *hunch_model_checksum(const hunch_model *model) {
    return model->checksum;
}

bool hunch_model_has_backbone(const hunch_model *model) {
    return model->graph != NULL;
}

const char *hunch_model_finds(const hunch_model *model) {
    return model->finder.finds;
}

bool hunch_model_sees_parts(const hunch_model *model) {
    return hunch_model_has_maps(model) ||
           (model->graph && hn_graph_named_output(model->graph, hn_extra_names[HN_EXTRA_VISIBLE]));
}

bool hunch_model_has_maps(const hunch_model *model) {
    return model->map_rows > 0;
}

size_t hunch_model_question_count(const hunch_model *model) {
    return model->question_count;
}

size_t hunch_model_concept_count(const hunch_model *model) {
    return model->concept_count;
}

size_t hunch_model_label_count(const hunch_model *model) {
    return model->label_count;
}

const hunch_question *hunch_model_question(const hunch_model *model, size_t index) {
    return index < model->question_count ? &model->questions[index] : NULL;
}

size_t hn_question_of_concept(const hunch_model *model, size_t concept) {
    size_t low = 0;
    size_t high = model->question_count;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(concept < model->questions[middle].first_concept ? &high : &low) = middle;
    }
    return low;
}

const char *hunch_model_concept(const hunch_model *model, size_t index) {
    return index < model->concept_count ? model->concepts[index] : NULL;
}

const char *hunch_model_label(const hunch_model *model, size_t index) {
    return index < model->label_count ? model->labels[index] : NULL;
}

size_t hunch_model_find_question(const hunch_model *model, const char *id, hunch_error *error) {
    const hn_names ids = HN_FIELD_NAMES(model->questions, model->question_count, id);
    return hn_names_find(ids, id, "question", error);
}

size_t hunch_question_find_option(const hunch_question *question, const char *id,
                                  hunch_error *error) {
    const hn_names ids = HN_FIELD_NAMES(question->options, question->option_count, id);
    return hn_names_find(ids, id, "option", error);
}
