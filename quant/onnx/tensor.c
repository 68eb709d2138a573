// The elements of an ONNX tensor, from the file itself or from one beside it.
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "core/file.h"
#include "core/half.h"
#include "core/text/text.h"
#include "quant/onnx/array.h"

// Setting an array wraps a narrow integer round to its sign.
static hn_number element_at(const unsigned char *bytes, int32_t type) {
    union {
        float f32;
        double f64;
        uint16_t u16;
        uint64_t u64;
    } e = {.u64 = 0};
    memcpy(&e, bytes, hn_onnx_type_size(type));
    switch (type) {
    case HN_TYPE(FLOAT):
        return e.f32;
    case HN_TYPE(DOUBLE):
        return e.f64;
    case HN_TYPE(FLOAT16):
        return hn_half_to_float(e.u16);
    case HN_TYPE(BFLOAT16):
        return (hn_float_bits){.bits = (uint32_t)e.u16 << 16}.value;
    default:
        return e.u64;
    }
}

// Elements at even steps. A narrow type in a list of int32 is in the low bytes of each.
typedef struct source {
    const void *data;
    size_t size, step;
} source;

static source inline_source(const Onnx__TensorProto *t) {
    if (t->has_raw_data) {
        return (source){t->raw_data.data, t->raw_data.len, hn_onnx_type_size(t->data_type)};
    }
    switch (t->data_type) {
    case HN_TYPE(FLOAT):
        return (source){t->float_data, t->n_float_data * 4, 4};
    case HN_TYPE(DOUBLE):
        return (source){t->double_data, t->n_double_data * 8, 8};
    case HN_TYPE(INT64):
        return (source){t->int64_data, t->n_int64_data * 8, 8};
    case HN_TYPE(UINT32):
    case HN_TYPE(UINT64):
        return (source){t->uint64_data, t->n_uint64_data * 8, 8};
    default:
        return (source){t->int32_data, t->n_int32_data * 4, 4};
    }
}

static hn_node *decode(hn_importing *file, source from, int32_t type, hn_shape shape) {
    const size_t count = hn_shape_count(shape);
    if (from.size / from.step != count) {
        hn_builder_fail(&file->b, HUNCH_ERROR_INVALID,
                        "it has %zu elements, where its shape %s needs %zu", from.size / from.step,
                        hn_shape_format(shape).text, count);
    }
    const hn_array array = hn_array_make(file, shape, hn_onnx_is_float(type) ? 0 : type);
    for (size_t i = 0; i < array.count; i++) {
        hn_array_set(array, i, element_at((const unsigned char *)from.data + i * from.step, type));
    }
    return array.value.node;
}

static const char *external_field(const Onnx__TensorProto *t, const char *key,
                                  const char *fallback) {
    for (size_t i = 0; i < t->n_external_data; i++) {
        const Onnx__StringStringEntryProto *entry = t->external_data[i];
        if (entry->key && entry->value && strcmp(entry->key, key) == 0) {
            return entry->value;
        }
    }
    return fallback;
}

// Whether a path with no links in it is in or under the folder that holds `neighbour`.
static bool lies_beside(hn_arena *arena, const char *path, const char *neighbour) {
    const char *beside = hn_path_beside(arena, neighbour, ".");
    char folder[PATH_MAX];
    if (!beside || !realpath(beside, folder)) {
        return false;
    }
    const size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (length == 1 || path[length] == '/');
}

// A model from elsewhere must not be able to copy one of the user's files into the output. In a
// download cache, the model and its data are both links into another folder.
static hunch_status find_external(const hn_onnx *onnx, const char *location, char real[PATH_MAX],
                                  hunch_error *error) {
    const char *path = hn_path_beside(onnx->arena, onnx->path, location);
    char model[PATH_MAX];
    if (!path) {
        return hn_out_of_memory(error);
    }
    if (!realpath(path, real) || !realpath(onnx->path, model)) {
        return hn_fail_errno(error, path);
    }
    return lies_beside(onnx->arena, real, onnx->path) || lies_beside(onnx->arena, real, model)
               ? HUNCH_OK
               : hn_invalid(error, "its data is in %s, which is not beside the model", real);
}

static hn_node *decode_external(hn_importing *model, const Onnx__TensorProto *t, hn_shape shape) {
    hn_builder *b = &model->b;
    double offset = 0;
    if (!hn_parse_number(external_field(t, "offset", "0"), &offset) || offset < 0) {
        hn_builder_fail(b, HUNCH_ERROR_INVALID, "the offset of its data is out of range");
        return NULL;
    }
    char path[PATH_MAX];
    hn_mapping file = {0};
    b->status = find_external(model->onnx, external_field(t, "location", ""), path, b->error);
    if (b->status == HUNCH_OK) {
        b->status = hn_file_map(path, SIZE_MAX / 2, &file, b->error);
    }
    if (b->status != HUNCH_OK) {
        return NULL;
    }
    const size_t step = hn_onnx_type_size(t->data_type);
    const double size = (double)hn_shape_count(shape) * (double)step;
    hn_node *constant = NULL;
    if (offset + size > (double)file.size) {
        hn_builder_fail(b, HUNCH_ERROR_INVALID, "%s is cut short", path);
    } else {
        const source from = {file.data + (size_t)offset, (size_t)size, step};
        constant = decode(model, from, t->data_type, shape);
    }
    hn_file_unmap(&file);
    return constant;
}

static hn_node *decode_tensor(hn_importing *file, const Onnx__TensorProto *t) {
    hn_builder *b = &file->b;
    if (!hn_onnx_type_size(t->data_type) || t->n_dims > HN_MAX_RANK) {
        hn_builder_fail(b, HUNCH_ERROR_UNSUPPORTED, "its type (%d) or rank (%zu) is not supported",
                        t->data_type, t->n_dims);
        return NULL;
    }
    hn_shape shape = {.rank = t->n_dims};
    for (size_t axis = 0; axis < shape.rank; axis++) {
        shape.dims[axis] = (size_t)t->dims[axis];
    }
    if (t->data_location == ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL) {
        return decode_external(file, t, shape);
    }
    const source from = inline_source(t);
    if (t->data_type == HN_TYPE(FLOAT) && from.size && from.size / 4 == hn_shape_count(shape)) {
        return hn_emit(b, (hn_node){.op = HN_OP_CONSTANT, .shape = shape, .data = from.data});
    }
    return decode(file, from, t->data_type, shape);
}

hn_value hn_onnx_tensor(hn_importing *file, const Onnx__TensorProto *tensor) {
    if (file->b.status != HUNCH_OK) {
        return (hn_value){0};
    }
    const hn_value value = {decode_tensor(file, tensor), HN_PLAIN, tensor->data_type};
    if (!value.node) {
        hn_error_prefix(file->b.error, "tensor \"%s\"", tensor->name ? tensor->name : "");
    }
    return value;
}
