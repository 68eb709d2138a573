#include "quant/manifest.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "core/text/typed.h"
#include "core/text/yaml.h"
#include "quant/preprocessing.h"
#include "quant/scope.h"

#define KEYS(array) HN_NAMES(array, HN_COUNT(array))

enum {
    LABELS_FILE_MIB = 16,
};

static hunch_status require(const hn_yaml *map, const char *key, const hn_yaml **value,
                            hunch_error *error) {
    *value = hn_yaml_get(map, key);
    return *value ? HUNCH_OK : hn_yaml_invalid(map, error, "%s is missing", key);
}

// Questions

// The node's text, or else one made from the id: "hooked seabird", or for a question "Wing color?".
static hunch_status read_wording(hn_arena *arena, const hn_yaml *node, const char *id,
                                 bool question, const char **text, hunch_error *error) {
    if (node) {
        return hn_yaml_text(node, text, error);
    }
    char *made = hn_arena_printf(arena, "%s%s", id, question && !strchr(id, '?') ? "?" : "");
    if (!made) {
        return hn_out_of_memory(error);
    }
    for (char *mark = made; (mark = strchr(mark, '_')) != NULL;) {
        *mark = ' ';
    }
    if (question && made[0] >= 'a' && made[0] <= 'z') {
        made[0] += 'A' - 'a';
    }
    *text = made;
    return HUNCH_OK;
}

// `buff`, or {id: buff, text: pale yellowish brown}.
static hunch_status read_option(hn_arena *arena, const hn_yaml *node, hunch_option *option,
                                hunch_error *error) {
    static const char *const keys[] = {"id", "text"};
    const hn_yaml *id = node;
    if (node->kind == HN_YAML_MAP) {
        HN_TRY(hn_yaml_keys(node, KEYS(keys), error));
        HN_TRY(require(node, "id", &id, error));
    }
    HN_TRY(hn_yaml_text(id, &option->id, error));
    return read_wording(arena, hn_yaml_optional(node, "text"), option->id, false, &option->text,
                        error);
}

// `2`, or {level: 2, text: moderate}. Its id is the number.
static hunch_status read_level(hn_arena *arena, const hn_yaml *node, hunch_option *option,
                               hunch_error *error) {
    static const char *const keys[] = {"level", "text"};
    const hn_yaml *level = node;
    if (node->kind == HN_YAML_MAP) {
        HN_TRY(hn_yaml_keys(node, KEYS(keys), error));
        HN_TRY(require(node, "level", &level, error));
    }
    HN_TRY(hn_yaml_number(level, &option->level, error));
    option->id = hn_arena_printf(arena, "%s", hn_format_number(option->level, 0).text);
    if (!option->id) {
        return hn_out_of_memory(error);
    }
    return read_wording(arena, hn_yaml_optional(node, "text"), option->id, false, &option->text,
                        error);
}

static hunch_status read_options(hn_arena *arena, const hn_yaml *node, hunch_question *question,
                                 hunch_error *error) {
    const bool grade = question->kind == HUNCH_KIND_GRADE;
    const hn_yaml *list = NULL;
    const hn_yaml *items = NULL;
    hunch_option *options = NULL;
    HN_TRY(require(node, grade ? "levels" : "options", &list, error));
    HN_TRY(hn_yaml_list(list, &items, &question->option_count, error));
    HN_TRY(HN_ALLOC(arena, options, question->option_count, error));
    for (size_t i = 0; i < question->option_count; i++) {
        HN_TRY((grade ? read_level : read_option)(arena, &items[i], &options[i], error));
    }
    question->options = options;
    return HUNCH_OK;
}

// Refuses `key` on a question of a kind that has no use for it.
static hunch_status only_if(bool applies, const hn_yaml *node, const char *key, hunch_kind kind,
                            hunch_error *error) {
    const hn_yaml *value = hn_yaml_optional(node, key);
    if (value && !applies) {
        return hn_yaml_invalid(value, error, "a question of kind %s takes no %s",
                               hn_kind_names[kind], key);
    }
    return HUNCH_OK;
}

static hunch_status read_kind(const hn_yaml *node, hunch_kind *kind, hunch_error *error) {
    const hn_yaml *value = NULL;
    size_t index = 0;
    HN_TRY(require(node, "kind", &value, error));
    HN_TRY(hn_yaml_choice(value, KEYS(hn_kind_names), "kind", &index, error));
    *kind = (hunch_kind)index;
    const bool grade = *kind == HUNCH_KIND_GRADE;
    HN_TRY(only_if(!grade && *kind != HUNCH_KIND_YES_NO, node, "options", *kind, error));
    HN_TRY(only_if(grade, node, "levels", *kind, error));
    HN_TRY(only_if(grade, node, "mean", *kind, error));
    return only_if(grade, node, "std", *kind, error);
}

static hunch_status read_question(hn_arena *arena, const hn_yaml *node, hunch_question *question,
                                  hunch_error *error) {
    static const char *const keys[] = {"id", "text", "kind", "options", "levels", "mean", "std"};
    const hn_yaml *id = NULL;
    HN_TRY(hn_yaml_keys(node, KEYS(keys), error));
    HN_TRY(require(node, "id", &id, error));
    HN_TRY(hn_yaml_text(id, &question->id, error));
    HN_TRY(read_wording(arena, hn_yaml_optional(node, "text"), question->id, true, &question->text,
                        error));
    HN_TRY(read_kind(node, &question->kind, error));
    if (question->kind != HUNCH_KIND_YES_NO) {
        HN_TRY(read_options(arena, node, question, error));
    }
    if (question->kind == HUNCH_KIND_GRADE) {
        question->std = 1;
        HN_TRY(hn_yaml_number(hn_yaml_get(node, "mean"), &question->mean, error));
        HN_TRY(hn_yaml_number(hn_yaml_get(node, "std"), &question->std, error));
    }
    return hn_yaml_at(node, hn_question_finish(question, error), error);
}

static hunch_status read_questions(const hn_yaml *root, hunch_model *model, hunch_error *error) {
    const hn_yaml *list = NULL;
    const hn_yaml *items = NULL;
    HN_TRY(require(root, "questions", &list, error));
    HN_TRY(hn_yaml_list(list, &items, &model->question_count, error));
    HN_TRY(HN_ALLOC(&model->arena, model->questions, model->question_count, error));
    for (size_t q = 0; q < model->question_count; q++) {
        HN_TRY(read_question(&model->arena, &items[q], &model->questions[q], error));
    }
    return HUNCH_OK;
}

// Paths and labels

static hunch_status read_path(hn_arena *arena, const hn_yaml *node, const char **path,
                              hunch_error *error) {
    if (!node) {
        return HUNCH_OK;
    }
    const char *name = NULL;
    HN_TRY(hn_yaml_text(node, &name, error));
    *path = hn_path_typed_beside(arena, node->path, name);
    return *path ? HUNCH_OK : hn_out_of_memory(error);
}

// A label a line. Blank lines do not count.
static hunch_status read_labels_file(const char *path, hunch_model *model, hunch_error *error) {
    char *text = NULL;
    HN_TRY(hn_file_read_text(&model->arena, path, LABELS_FILE_MIB * HN_MIB, &text, error));
    HN_TRY(HN_ALLOC(&model->arena, model->labels, HN_MAX_LABELS, error));
    for (size_t line = 1; text; line++) {
        const char *label = hn_text_trim(strsep(&text, "\n"));
        if (!hn_text_is_utf8(label) || !hn_text_is_plain(label)) {
            return hn_invalid(error, "%s:%zu: not UTF-8 text, or holds a control character", path,
                              line);
        }
        if (*label && model->label_count == HN_MAX_LABELS) {
            return hn_fail(error, HUNCH_ERROR_LIMIT, "%s: past the limit of %d labels", path,
                           HN_MAX_LABELS);
        }
        if (*label) {
            model->labels[model->label_count++] = label;
        }
    }
    if (model->label_count == 0) {
        return hn_invalid(error, "%s: holds no labels", path);
    }
    const hn_names labels = HN_NAMES(model->labels, model->label_count);
    return hn_within(path, hn_names_check_unique(labels, "label", error), error);
}

static hunch_status read_labels(const hn_yaml *node, hunch_model *model, hunch_error *error) {
    if (node && node->kind == HN_YAML_SCALAR) {
        const char *path = NULL;
        HN_TRY(read_path(&model->arena, node, &path, error));
        return read_labels_file(path, model, error);
    }
    return hn_yaml_texts(node, &model->arena, &model->labels, &model->label_count, error);
}

// Subjects and their parts

static hunch_status read_finder(const hn_yaml *node, hn_manifest *manifest, hunch_error *error) {
    static const char *const keys[] = {"network", "finds", "threshold", "image"};
    hn_finder *finder = &manifest->model->finder;
    const hn_yaml *network = NULL;
    HN_TRY(hn_yaml_keys(node, KEYS(keys), error));
    if (!manifest->backbone) {
        return hn_yaml_invalid(node, error, "finder needs a backbone");
    }
    HN_TRY(require(node, "network", &network, error));
    HN_TRY(read_path(&manifest->model->arena, network, &manifest->finder, error));
    *finder = (hn_finder){.finds = "subject", .threshold = 0.5};
    HN_TRY(hn_yaml_text(hn_yaml_optional(node, "finds"), &finder->finds, error));
    HN_TRY(hn_yaml_number(hn_yaml_optional(node, "threshold"), &finder->threshold, error));
    return hn_preprocessing_read(hn_yaml_optional(node, "image"), &finder->preprocessing, error);
}

static hunch_status read_extras(const hn_yaml *root, hn_manifest *manifest, hunch_error *error) {
    static const char *const keys[HN_EXTRA_COUNT] = {"visible_tensor", "where_tensor",
                                                     "subject_tensor", "maps_tensor"};
    for (hn_extra e = 0; e < HN_EXTRA_COUNT; e++) {
        const hn_yaml *node = hn_yaml_optional(root, keys[e]);
        if (node && !manifest->backbone) {
            return hn_yaml_invalid(node, error, "%s needs a backbone", keys[e]);
        }
        HN_TRY(hn_yaml_text(node, &manifest->extras[e], error));
    }
    const hn_yaml *finder = hn_yaml_optional(root, "finder");
    return finder ? read_finder(finder, manifest, error) : HUNCH_OK;
}

// The whole

static hunch_status read_name(const hn_yaml *root, hunch_model *model, hunch_error *error) {
    const hn_yaml *node = hn_yaml_optional(root, "name");
    if (node) {
        return hn_yaml_text(node, &model->name, error);
    }
    const char *here = hn_path_beside(&model->arena, root->path, ".");
    char folder[PATH_MAX];
    if (here && !realpath(here, folder)) {
        return hn_fail_errno(error, here);
    }
    const char *name = here ? strrchr(folder, '/') + 1 : "";
    model->name = hn_arena_printf(&model->arena, "%s", *name ? name : "model");
    return here && model->name ? HUNCH_OK : hn_out_of_memory(error);
}

// A notice is one line, however it is laid out in the file: YAML's block styles keep line breaks.
static hunch_status read_notice(const hn_yaml *node, hunch_model *model, hunch_error *error) {
    const char *text = NULL;
    HN_TRY(hn_yaml_text(node, &text, error));
    if (!text) {
        return HUNCH_OK;
    }
    char *line = hn_arena_printf(&model->arena, "%s", text);
    if (!line) {
        return hn_out_of_memory(error);
    }
    for (char *at = line; (at = strchr(at, '\n'));) {
        *at = ' ';
    }
    model->notice = hn_text_trim(line);
    return HUNCH_OK;
}

static hunch_status read_succeeds(const hn_yaml *node, hn_manifest *manifest, hunch_error *error) {
    hn_arena *arena = &manifest->model->arena;
    HN_TRY(hn_yaml_texts(node, arena, &manifest->succeeds, &manifest->succeeds_count, error));
    for (size_t i = 0; i < manifest->succeeds_count; i++) {
        manifest->succeeds[i] = hn_path_typed_beside(arena, node->path, manifest->succeeds[i]);
        HN_TRY(manifest->succeeds[i] ? HUNCH_OK : hn_out_of_memory(error));
    }
    return HUNCH_OK;
}

static hunch_status read_files(const hn_yaml *root, hn_manifest *manifest, hunch_error *error) {
    hn_arena *arena = &manifest->model->arena;
    const hn_yaml *cut = hn_yaml_optional(root, "concept_tensor");
    const hn_yaml *check = hn_yaml_optional(root, "check");
    HN_TRY(read_path(arena, hn_yaml_optional(root, "backbone"), &manifest->backbone, error));
    HN_TRY(read_path(arena, hn_yaml_optional(root, "head"), &manifest->head, error));
    HN_TRY(read_path(arena, hn_yaml_optional(root, "policy"), &manifest->policy, error));
    HN_TRY(read_succeeds(hn_yaml_optional(root, "succeeds"), manifest, error));
    HN_TRY(read_path(arena, check, &manifest->check, error));
    HN_TRY(hn_yaml_text(cut, &manifest->concept_tensor, error));
    if (cut && (manifest->head || !manifest->backbone)) {
        return hn_yaml_invalid(
            cut, error, "concept_tensor needs a backbone that holds the whole model, and no head");
    }
    if (check && !manifest->backbone) {
        return hn_yaml_invalid(check, error, "check needs a backbone");
    }
    if (!cut && !manifest->head) {
        return hn_yaml_invalid(
            root, error,
            "head is missing; if the backbone holds the whole model, set concept_tensor");
    }
    return HUNCH_OK;
}

// There is no default, since a wrong guess would still give confident labels. Grades are the
// exception: every head takes them the same way.
static hunch_status read_head_input(const hn_yaml *root, hn_manifest *manifest,
                                    hunch_error *error) {
    static const char *const answer_names[] = {"medians", "percentiles"};
    hunch_model *model = manifest->model;
    const hn_yaml *node = hn_yaml_optional(root, "head_input");
    for (size_t q = 0; !node && q < model->question_count; q++) {
        if (model->questions[q].kind != HUNCH_KIND_GRADE) {
            return hn_yaml_invalid(
                root, error,
                "head_input is missing; say whether the head takes probabilities or logits");
        }
    }
    size_t input = HN_HEAD_VALUES;
    HN_TRY(hn_yaml_choice(node, KEYS(hn_head_input_names), "head_input", &input, error));
    model->head.input = (hn_head_input)input;

    const hn_yaml *answers = hn_yaml_optional(root, "logit_answers");
    size_t form = 0;
    HN_TRY(hn_yaml_choice(answers, KEYS(answer_names), "logit_answers", &form, error));
    if (answers && input != HN_HEAD_LOGITS) {
        return hn_yaml_invalid(answers, error, "logit_answers needs head_input: logits");
    }
    manifest->percentile_answers = form == 1;
    return HUNCH_OK;
}

static hunch_status read_manifest(const char *path, hn_manifest *manifest, hunch_error *error) {
    static const char *const keys[] = {
        "name",          "backbone",       "head",      "concept_tensor", "head_input",
        "logit_answers", "image",          "labels",    "questions",      "check",
        "notice",        "modality",       "body_part", "view",           "min_age",
        "max_age",       "typical",        "policy",    "finder",         "visible_tensor",
        "where_tensor",  "subject_tensor", "succeeds",  "catalogue",      "keep_origin",
        "multilabel",    "maps_tensor"};
    hunch_model *model = manifest->model;
    const hn_yaml *root = NULL;
    HN_TRY(hn_yaml_read(&model->arena, path, &root, error));
    HN_TRY(hn_yaml_keys(root, KEYS(keys), error));
    HN_TRY(read_name(root, model, error));
    HN_TRY(read_notice(hn_yaml_optional(root, "notice"), model, error));
    HN_TRY(read_questions(root, model, error));
    HN_TRY(read_files(root, manifest, error));
    HN_TRY(read_head_input(root, manifest, error));
    HN_TRY(read_extras(root, manifest, error));
    HN_TRY(hn_preprocessing_read(hn_yaml_optional(root, "image"), &model->preprocessing, error));
    HN_TRY(hn_scope_read(root, model, error));
    HN_TRY(read_labels(hn_yaml_optional(root, "labels"), model, error));
    HN_TRY(
        read_path(&model->arena, hn_yaml_optional(root, "catalogue"), &manifest->catalogue, error));
    HN_TRY(hn_yaml_bool(hn_yaml_optional(root, "keep_origin"), &model->keeps_origin, error));
    HN_TRY(hn_yaml_bool(hn_yaml_optional(root, "multilabel"), &model->head.multilabel, error));
    return hn_within(path, hn_model_finish_names(model, error), error);
}

hunch_status hn_manifest_read(const char *path, hn_manifest *manifest, hunch_error *error) {
    hn_manifest read = {.model = calloc(1, sizeof *read.model)};
    if (!read.model) {
        return hn_out_of_memory(error);
    }
    const hunch_status status = read_manifest(path, &read, error);
    if (status != HUNCH_OK) {
        hunch_model_free(read.model);
        return status;
    }
    *manifest = read;
    return HUNCH_OK;
}
