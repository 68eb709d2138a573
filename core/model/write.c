#include "core/model/write.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/model/format.h"

enum {
    DATA_ALIGNMENT = 64,
};

typedef struct tensor {
    char name[48];
    hn_type type;
    hn_shape shape;
    const void *data;
    size_t offset, size; // Bytes.
} tensor;

typedef struct contents {
    tensor *tensors;
    size_t count;
    size_t data_size;
} contents;

static tensor *add(contents *c, hn_type type, hn_shape shape, const void *data) {
    tensor *added = &c->tensors[c->count++];
    *added = (tensor){.type = type, .shape = shape, .data = data};
    added->size = hn_shape_count(shape) * hn_type_size(type);
    return added;
}

#define NAME(tensor, ...) snprintf((tensor)->name, sizeof(tensor)->name, __VA_ARGS__)

static void list_constants(const hn_graph *graph, const char *part, contents *c) {
    for (size_t i = 0; graph && i < graph->count; i++) {
        const hn_node *node = graph->nodes[i];
        if (node->op == HN_OP_CONSTANT) {
            NAME(add(c, node->format.type, node->shape, node->data), "%s.%zu", part, i);
        }
    }
}

static void list_tensors(const hunch_model *model, contents *c) {
    for (size_t i = 0; i < model->head.layer_count; i++) {
        const hn_layer *layer = &model->head.layers[i];
        NAME(add(c, HN_FP32, HN_SHAPE(layer->inputs, layer->outputs), layer->weights),
             "head.%zu.weights", i);
        NAME(add(c, HN_FP32, HN_SHAPE(layer->outputs), layer->bias), "head.%zu.bias", i);
    }
    for (size_t i = 0; i < HN_COUNT(hn_optional_fields); i++) {
        const hn_floats *array =
            (const hn_floats *)((const char *)model + hn_optional_fields[i].offset);
        if (array->count) {
            NAME(add(c, HN_FP32, HN_SHAPE(array->count), array->values), "%s",
                 hn_optional_fields[i].name);
        }
    }
    for (size_t i = 0; i < HN_COUNT(hn_file_fields); i++) {
        const hn_mapping *file =
            (const hn_mapping *)((const char *)model + hn_file_fields[i].offset);
        if (file->size) {
            NAME(add(c, HN_INT8, HN_SHAPE(file->size), file->data), "%s", hn_file_fields[i].name);
        }
    }
    list_constants(model->graph, "backbone", c);
    list_constants(model->finder.graph, "finder", c);
    // Safetensors allows no gaps, so the wider types go first, and each stays aligned.
    for (hn_type type = 0; type < HN_TYPE_COUNT; type++) {
        for (tensor *t = c->tensors; t < c->tensors + c->count; t++) {
            if (t->type == type) {
                t->offset = c->data_size;
                c->data_size += t->size;
            }
        }
    }
}

// Safetensors holds only strings in its metadata. Takes over `json`.
static json_t *as_string(json_t *json) {
    char *text = json_dumps(json, JSON_COMPACT);
    json_t *string = json_string(text);
    free(text);
    json_decref(json);
    return string;
}

// The earliest whose readers would miss nothing that changes a result.
static int version_of(const hunch_model *model) {
    const bool plain = !model->finder.graph && !(model->graph && model->graph->named_count) &&
                       !model->head.multilabel && model->head.input != HN_HEAD_LOGITS_AND_ANSWERS;
    return plain ? 1 : HN_FORMAT_VERSION;
}

// With zeros for the checksum. The caller frees it. NULL if memory runs out.
static char *make_header(const hunch_model *model, const contents *c) {
    json_t *header = json_pack(
        "{s:{s:s, s:o, s:o}}", "__metadata__", "checksum", "0000000000000000", "hunch_format",
        json_sprintf("%d", version_of(model)), "model", as_string(hn_describe_model(model)));
    bool failed =
        model->graph && json_object_set_new(json_object_get(header, "__metadata__"), "graph",
                                            as_string(hn_describe_graph(model->graph))) != 0;
    for (const tensor *t = c->tensors; t < c->tensors + c->count; t++) {
        json_t *entry = json_pack("{s:s, s:o, s:o}", "dtype", hn_dtype_names[t->type], "shape",
                                  hn_describe_sizes(t->shape.dims, t->shape.rank), "data_offsets",
                                  hn_describe_sizes((size_t[]){t->offset, t->offset + t->size}, 2));
        failed |= json_object_set_new(header, t->name, entry) != 0;
    }
    char *text = failed ? NULL : json_dumps(header, JSON_COMPACT);
    json_decref(header);
    return text;
}

static hunch_status assemble(const char *header, const contents *c, hn_arena *arena, hn_bytes *file,
                             hunch_error *error) {
    const size_t length = strlen(header);
    const size_t data_at =
        (HN_HEADER_AT + length + DATA_ALIGNMENT - 1) / DATA_ALIGNMENT * DATA_ALIGNMENT;
    const uint64_t header_size = data_at - HN_HEADER_AT;
    file->size = data_at + c->data_size;
    if (header_size > HN_MAX_HEADER_SIZE || file->size > HN_MAX_FILE_SIZE) {
        return hn_fail(error, HUNCH_ERROR_LIMIT,
                       "the model is past the limit of %zu MiB, or %zu MiB of names",
                       HN_MAX_FILE_SIZE / HN_MIB, HN_MAX_HEADER_SIZE / HN_MIB);
    }
    HN_TRY(HN_ALLOC(arena, file->data, file->size, error));
    memcpy(file->data, &header_size, sizeof header_size);
    memset(mempcpy(file->data + HN_HEADER_AT, header, length), ' ', header_size - length);
    for (const tensor *t = c->tensors; t < c->tensors + c->count; t++) {
        memcpy(file->data + data_at + t->offset, t->data, t->size);
    }
    char checksum[HN_CHECKSUM_DIGITS + 1];
    hn_format_checksum(file->data, file->size, checksum);
    memcpy(file->data + HN_CHECKSUM_AT, checksum, HN_CHECKSUM_DIGITS);
    return HUNCH_OK;
}

static hunch_status encode(const hunch_model *model, hn_arena *arena, hn_bytes *file,
                           hunch_error *error) {
    const size_t nodes = (model->graph ? model->graph->count : 0) +
                         (model->finder.graph ? model->finder.graph->count : 0);
    contents c = {0};
    const size_t fields = HN_COUNT(hn_optional_fields) + HN_COUNT(hn_file_fields);
    HN_TRY(HN_ALLOC(arena, c.tensors, nodes + 2 * model->head.layer_count + fields, error));
    list_tensors(model, &c);
    char *header = make_header(model, &c);
    const hunch_status status =
        header ? assemble(header, &c, arena, file, error) : hn_out_of_memory(error);
    free(header);
    HN_TRY(status);
    return hn_model_check_bytes((hn_mapping){file->data, file->size}, error);
}

static hunch_status write_bytes(FILE *stream, const void *context, hunch_error *error) {
    (void)error;
    const hn_bytes *file = context;
    fwrite(file->data, 1, file->size, stream);
    return HUNCH_OK;
}

// Whether a regular file is empty, or a model by its contents, or by its name unless it is JSON.
static bool is_replaceable(const char *path) {
    const char *ending = strrchr(path, '.');
    hn_mapping file = {0};
    const bool read = hn_file_map(path, HN_MAX_FILE_SIZE, &file, NULL) == HUNCH_OK;
    const bool is_json = file.size > 2 && memcmp(file.data, "{\"", 2) == 0;
    const bool replaceable = (read && (file.size == 0 || hn_format_is_model(file))) ||
                             (ending && strcmp(ending, ".hunch") == 0 && !is_json);
    hn_file_unmap(&file);
    return replaceable;
}

hunch_status hn_check_model_output(const char *path, hunch_error *error) {
    char real[PATH_MAX];
    struct stat old;
    if (!realpath(path, real) || stat(real, &old) != 0) {
        snprintf(real, sizeof real, "%s", path);
        return access(dirname(real), X_OK) == 0 ? HUNCH_OK : hn_fail_errno(error, path);
    }
    if (S_ISDIR(old.st_mode)) {
        return hn_fail(error, HUNCH_ERROR_IO, "%s: is a folder, not a file", path);
    }
    return !S_ISREG(old.st_mode) || is_replaceable(real)
               ? HUNCH_OK
               : hn_fail(error, HUNCH_ERROR_ARGUMENT,
                         "%s: the output would overwrite a file that is not a model", path);
}

hunch_status hn_model_write(const hunch_model *model, const char *path, size_t *size,
                            hunch_error *error) {
    hn_arena arena = {0};
    hn_bytes file = {0};
    hunch_status status = hn_within(path, encode(model, &arena, &file, error), error);
    if (status == HUNCH_OK) {
        status = hn_file_replace(path, write_bytes, &file, error);
    }
    *size = file.size;
    hn_arena_free(&arena);
    return status;
}
