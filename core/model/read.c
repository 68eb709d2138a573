// Opening a model file. Nothing in it is trusted, even once its checksum matches.
#include <stdlib.h>
#include <string.h>

#include "core/model/catalogue.h"
#include "core/model/format.h"
#include "core/model/locate.h"
#include "core/text/text.h"

#define FIELD(member)                                                                              \
    { .name = #member, .offset = offsetof(hunch_model, member) }

const hn_field hn_optional_fields[] = {
    FIELD(fit.isotonic_in),      FIELD(fit.isotonic_out),
    FIELD(fit.temperature),      FIELD(fit.grade_spread),
    FIELD(fit.false_input),      FIELD(fit.true_input),
    FIELD(fit.concept_rates),    FIELD(fit.misfits),
    FIELD(fit.usual_outputs),    FIELD(known.outputs),
    FIELD(known.tolerance),      FIELD(typical),
    FIELD(finder.known.outputs), FIELD(finder.known.tolerance),
    FIELD(fit.centres),          FIELD(fit.case_counts),
    FIELD(fit.scatter),          FIELD(catalogue.areas),
};

const hn_field hn_file_fields[] = {FIELD(policy.text), FIELD(policy.answers),
                                   FIELD(catalogue.names)};

typedef struct reader {
    hunch_model *model;
    hn_container container;
    hunch_error *error;
} reader;

// As json_unpack.
static hunch_status unpack(const reader *r, json_t *json, const char *format, ...) {
    json_error_t problem;
    va_list arguments;
    va_start(arguments, format);
    const int failed = json_vunpack_ex(json, &problem, 0, format, arguments);
    va_end(arguments);
    return failed ? hn_invalid(r->error, "its description is wrong: %s", problem.text) : HUNCH_OK;
}

// Moves a string out of the JSON, into the model.
static hunch_status keep(const reader *r, const char **text) {
    *text = hn_arena_printf(&r->model->arena, "%s", *text);
    return *text ? HUNCH_OK : hn_out_of_memory(r->error);
}

static hunch_status choose(const reader *r, const char *name, const char *what, hn_names names,
                           size_t *index) {
    *index = hn_names_find(names, name, what, r->error);
    return *index == HUNCH_NOT_FOUND ? HUNCH_ERROR_INVALID : HUNCH_OK;
}

#define ALL(names) HN_NAMES(names, HN_COUNT(names))

static hunch_status read_question(const reader *r, json_t *json, hunch_question *question) {
    const char *kind_name = NULL;
    json_t *list = NULL;
    HN_TRY(unpack(r, json, "{s:s, s:s, s:s, s?o, s?F, s?F}", "id", &question->id, "text",
                  &question->text, "kind", &kind_name, "options", &list, "mean", &question->mean,
                  "std", &question->std));
    HN_TRY(keep(r, &question->id));
    HN_TRY(keep(r, &question->text));
    size_t kind = 0;
    HN_TRY(choose(r, kind_name, "kind", ALL(hn_kind_names), &kind));
    question->kind = (hunch_kind)kind;

    hunch_option *options = NULL;
    question->option_count = json_array_size(list);
    HN_TRY(HN_ALLOC(&r->model->arena, options, question->option_count, r->error));
    for (size_t i = 0; i < question->option_count; i++) {
        HN_TRY(unpack(r, json_array_get(list, i), "{s:s, s:s, s?F}", "id", &options[i].id, "text",
                      &options[i].text, "level", &options[i].level));
        HN_TRY(keep(r, &options[i].id));
        HN_TRY(keep(r, &options[i].text));
    }
    question->options = options;
    return hn_question_finish(question, r->error);
}

static hunch_status read_names(const reader *r, json_t *description) {
    hunch_model *model = r->model;
    json_t *labels = NULL;
    json_t *questions = NULL;
    const char *input_name = NULL;
    HN_TRY(unpack(r, description, "{s:s, s:o, s:o, s:{s:s}}", "name", &model->name, "labels",
                  &labels, "questions", &questions, "head", "input", &input_name));
    HN_TRY(keep(r, &model->name));
    int keeps_origin = false;
    int multilabel = false;
    HN_TRY(unpack(r, description, "{s?s, s?b, s:{s?b}}", "notice", &model->notice, "keep_origin",
                  &keeps_origin, "head", "multilabel", &multilabel));
    model->head.multilabel = multilabel;
    model->keeps_origin = keeps_origin;
    HN_TRY(model->notice ? keep(r, &model->notice) : HUNCH_OK);
    size_t input = 0;
    HN_TRY(choose(r, input_name, "head input", ALL(hn_head_input_names), &input));
    model->head.input = (hn_head_input)input;

    model->label_count = json_array_size(labels);
    HN_TRY(HN_ALLOC(&model->arena, model->labels, model->label_count, r->error));
    for (size_t i = 0; i < model->label_count; i++) {
        HN_TRY(unpack(r, json_array_get(labels, i), "s", &model->labels[i]));
        HN_TRY(keep(r, &model->labels[i]));
    }
    model->question_count = json_array_size(questions);
    HN_TRY(HN_ALLOC(&model->arena, model->questions, model->question_count, r->error));
    for (size_t i = 0; i < model->question_count; i++) {
        HN_TRY(read_question(r, json_array_get(questions, i), &model->questions[i]));
    }
    return hn_model_finish_names(model, r->error);
}

static hunch_status read_floats(const reader *r, const char *name, size_t rank, hn_node *tensor) {
    HN_TRY(hn_container_tensor(&r->container, name, tensor, r->error));
    return tensor->format.type == HN_FP32 && tensor->shape.rank == rank
               ? HUNCH_OK
               : hn_invalid(r->error, "tensor \"%s\" has the wrong type or rank", name);
}

static hunch_status read_layer(const reader *r, size_t index, json_t *json, hn_layer *layer) {
    const char *activation_name = NULL;
    size_t activation = 0;
    HN_TRY(unpack(r, json, "s", &activation_name));
    HN_TRY(choose(r, activation_name, "activation", ALL(hn_activation_names), &activation));
    char name[48];
    hn_node weights = {0};
    hn_node bias = {0};
    snprintf(name, sizeof name, "head.%zu.weights", index);
    HN_TRY(read_floats(r, name, 2, &weights));
    snprintf(name, sizeof name, "head.%zu.bias", index);
    HN_TRY(read_floats(r, name, 1, &bias));
    if (bias.shape.dims[0] != weights.shape.dims[1]) {
        return hn_invalid(r->error, "tensor \"%s\" does not fit its weights", name);
    }
    *layer = (hn_layer){
        .inputs = weights.shape.dims[0],
        .outputs = weights.shape.dims[1],
        .weights = weights.data,
        .bias = bias.data,
        .activation = (hn_activation)activation,
    };
    return HUNCH_OK;
}

static hunch_status read_optional_tensors(const reader *r) {
    for (size_t i = 0; i < HN_COUNT(hn_optional_fields); i++) {
        const hn_field *field = &hn_optional_fields[i];
        if (json_object_get(r->container.header, field->name)) {
            hn_node tensor = {0};
            HN_TRY(read_floats(r, field->name, 1, &tensor));
            *(hn_floats *)((char *)r->model + field->offset) =
                (hn_floats){tensor.data, tensor.shape.dims[0]};
        }
    }
    return r->model->typical.count && r->model->typical.count != HN_GRID_BLOCKS
               ? hn_invalid(r->error, "its typical picture has the wrong size")
               : HUNCH_OK;
}

static hunch_status read_carried_files(const reader *r) {
    for (size_t i = 0; i < HN_COUNT(hn_file_fields); i++) {
        const hn_field *field = &hn_file_fields[i];
        if (json_object_get(r->container.header, field->name)) {
            hn_node tensor = {0};
            HN_TRY(hn_container_tensor(&r->container, field->name, &tensor, r->error));
            *(hn_mapping *)((char *)r->model + field->offset) =
                (hn_mapping){tensor.data, hn_shape_count(tensor.shape)};
        }
    }
    return HUNCH_OK;
}

static hunch_status read_head(const reader *r, json_t *description) {
    hn_head *head = &r->model->head;
    json_t *activations = NULL;
    HN_TRY(unpack(r, description, "{s:{s:o}}", "head", "activations", &activations));
    head->layer_count = json_array_size(activations);
    for (size_t i = 0; i < head->layer_count && i < HN_MAX_HEAD_LAYERS; i++) {
        HN_TRY(read_layer(r, i, json_array_get(activations, i), &head->layers[i]));
    }
    return hn_model_finish_head(r->model, r->error);
}

static hunch_status read_codes(const reader *r, json_t *object, const char *key, hn_codes *codes) {
    json_t *list = json_object_get(object, key);
    if (list && !json_is_array(list)) {
        return hn_invalid(r->error, "its %s is not a list", key);
    }
    codes->count = json_array_size(list);
    HN_TRY(HN_ALLOC(&r->model->arena, codes->codes, codes->count, r->error));
    for (size_t i = 0; i < codes->count; i++) {
        HN_TRY(unpack(r, json_array_get(list, i), "s", &codes->codes[i]));
        HN_TRY(keep(r, &codes->codes[i]));
    }
    return HUNCH_OK;
}

static hunch_status read_forerunners(const reader *r, const json_t *list) {
    hunch_model *model = r->model;
    model->forerunner_count = json_array_size(list);
    HN_TRY(HN_ALLOC(&model->arena, model->forerunners, model->forerunner_count, r->error));
    for (size_t i = 0; i < model->forerunner_count; i++) {
        hn_forerunner *f = &model->forerunners[i];
        json_t *json = json_array_get(list, i);
        json_int_t first = 0;
        HN_TRY(
            unpack(r, json, "{s:s, s?I}", "fingerprint", &f->fingerprint, "first_labels", &first));
        if ((uint64_t)first > model->label_count) {
            return hn_invalid(r->error, "it has fewer labels than before it was taught");
        }
        f->first_labels = (size_t)first;
        HN_TRY(keep(r, &f->fingerprint));
        HN_TRY(read_codes(r, json, "checksums", &f->checksums));
        HN_TRY(read_codes(r, json, "concepts", &f->concepts));
        HN_TRY(read_codes(r, json, "labels", &f->labels));
    }
    return HUNCH_OK;
}

static hunch_status read_preprocessing(const reader *r, json_t *image, hn_shape input,
                                       hn_preprocessing *p) {
    json_t *resize = NULL;
    json_t *mean = NULL;
    json_t *std = NULL;
    const char *filter_name = NULL;
    size_t filter = 0;
    HN_TRY(unpack(r, image, "{s:o, s:s, s:o, s:o}", "resize", &resize, "filter", &filter_name,
                  "mean", &mean, "std", &std));
    HN_TRY(choose(r, filter_name, "filter", ALL(hn_filter_names), &filter));
    size_t sides[2] = {0};
    const size_t side_count = hn_json_sizes(resize, sides, 2);
    if (side_count == SIZE_MAX || input.rank != 4 || input.dims[0] != 1) {
        return hn_invalid(r->error, "its resize or the shape of its input is wrong");
    }
    *p = (hn_preprocessing){
        .shorter_side = side_count == 1 ? sides[0] : 0,
        .resize_height = side_count == 2 ? sides[0] : 0,
        .resize_width = sides[1],
        .filter = (hn_filter)filter,
        .height = input.dims[1],
        .width = input.dims[2],
        .channels = input.dims[3],
    };
    for (size_t c = 0; c < HN_COUNT(p->mean); c++) {
        p->mean[c] = (float)json_number_value(json_array_get(mean, c % p->channels));
        p->std[c] = (float)json_number_value(json_array_get(std, c % p->channels));
    }
    for (hn_tag tag = 0; tag < HN_TAG_COUNT; tag++) {
        HN_TRY(read_codes(r, image, hn_tag_names[tag], &p->expected[tag]));
        HN_TRY(hn_codes_check(p->expected[tag], tag, r->error));
    }
    int windowed = true;
    HN_TRY(unpack(r, image, "{s?F, s?F, s?b}", "min_age", &p->min_age, "max_age", &p->max_age,
                  "window", &windowed));
    p->unwindowed = !windowed;
    return hn_preprocessing_check(p, r->error);
}

static hunch_status read_backbone(const reader *r, json_t *description, json_t *nodes) {
    hunch_model *model = r->model;
    HN_TRY(HN_ALLOC(&model->arena, model->graph, 1, r->error));
    HN_TRY(hn_graph_read(&r->container, "backbone", nodes, &model->arena, model->graph, r->error));
    const size_t outputs = hn_shape_count(model->graph->output->shape);
    if (outputs != model->concept_count) {
        return hn_invalid(r->error, "its backbone gives %zu outputs for %zu concepts", outputs,
                          model->concept_count);
    }
    json_t *image = NULL;
    const char *precision_name = NULL;
    size_t precision = 0;
    HN_TRY(unpack(r, description, "{s:o, s:s}", "image", &image, "precision", &precision_name));
    HN_TRY(choose(r, precision_name, "precision", ALL(hn_precision_names), &precision));
    model->precision = (hn_precision)precision;
    return read_preprocessing(r, image, model->graph->input->shape, &model->preprocessing);
}

static hunch_status read_finder(const reader *r, json_t *description) {
    hn_finder *finder = &r->model->finder;
    json_t *image = NULL;
    json_t *nodes = NULL;
    HN_TRY(unpack(r, description, "{s:s, s:F, s:o, s:o}", "finds", &finder->finds, "threshold",
                  &finder->threshold, "image", &image, "graph", &nodes));
    HN_TRY(keep(r, &finder->finds));
    HN_TRY(HN_ALLOC(&r->model->arena, finder->graph, 1, r->error));
    HN_TRY(
        hn_graph_read(&r->container, "finder", nodes, &r->model->arena, finder->graph, r->error));
    return read_preprocessing(r, image, finder->graph->input->shape, &finder->preprocessing);
}

static hunch_status read_parts(const reader *r, json_t **description, json_t **nodes) {
    HN_TRY(hn_container_json(&r->container, "model", description, r->error));
    HN_TRY(hn_container_json(&r->container, "graph", nodes, r->error));
    HN_TRY(read_names(r, *description));
    HN_TRY(read_codes(r, *description, "earlier", &r->model->earlier));
    HN_TRY(read_forerunners(r, json_object_get(*description, "succeeds")));
    HN_TRY(read_optional_tensors(r));
    HN_TRY(read_carried_files(r));
    HN_TRY(hn_model_finish_catalogue(r->model, r->error));
    HN_TRY(read_head(r, *description));
    HN_TRY(*nodes ? read_backbone(r, *description, *nodes) : HUNCH_OK);
    json_t *finder = json_object_get(*description, "finder");
    HN_TRY(*nodes && finder ? hn_within("finder", read_finder(r, finder), r->error) : HUNCH_OK);
    return hn_model_finish_networks(r->model, r->error);
}

static hunch_status read_model(hn_mapping file, hunch_model *model, hunch_error *error) {
    reader r = {.model = model, .error = error};
    HN_TRY(hn_container_open(file, &r.container, error));
    memcpy(model->checksum, file.data + HN_CHECKSUM_AT, HN_CHECKSUM_DIGITS);
    json_t *description = NULL;
    json_t *nodes = NULL;
    const hunch_status status = read_parts(&r, &description, &nodes);
    json_decref(nodes);
    json_decref(description);
    json_decref(r.container.header);
    return status;
}

hunch_status hn_model_check_bytes(hn_mapping file, hunch_error *error) {
    hunch_model model = {0};
    const hunch_status status = read_model(file, &model, error);
    hn_arena_free(&model.arena);
    return status;
}

static hunch_status open_model(const char *name, hunch_model *model, hunch_error *error) {
    HN_TRY(hn_model_locate(model, name, error));
    HN_TRY(hn_file_load(model->path, HN_MAX_FILE_SIZE, &model->file, error));
    return hn_within(model->path, read_model(model->file, model, error), error);
}

hunch_status hunch_model_open(const char *path, hunch_model **model, hunch_error *error) {
    *model = NULL;
    hunch_model *opened = calloc(1, sizeof *opened);
    if (!opened) {
        return hn_out_of_memory(error);
    }
    const hunch_status status = open_model(path, opened, error);
    if (status != HUNCH_OK) {
        hunch_model_free(opened);
        return status;
    }
    *model = opened;
    return HUNCH_OK;
}
