// Reading and writing a constant at places that another constant lists.
#include "quant/onnx/operators.h"

// Where in `data` the element at `index` of `indices` points: to its own place, but for one axis.
static size_t element_place(const hn_call *call, hn_array data, hn_array indices, size_t index) {
    const size_t along = hn_call_axis(call, hn_call_int(call, "axis", 0), data.shape.rank);
    size_t place = 0;
    for (size_t axis = data.shape.rank, rest = index; axis-- > 0;) {
        if (indices.shape.rank != data.shape.rank ||
            (axis != along && indices.shape.dims[axis] > data.shape.dims[axis])) {
            (void)hn_reject(call, "its indices do not fit its data");
            return 0;
        }
        const size_t at = axis == along ? hn_array_place(indices, index, data.shape.dims[axis])
                                        : rest % indices.shape.dims[axis];
        place += at * hn_shape_span(data.shape, axis + 1, data.shape.rank);
        rest /= indices.shape.dims[axis];
    }
    return place;
}

// The last axis of `indices` has a place along each of some of the data's axes, after `batch` axes
// that the two share. What remains of the data there is a block.
typedef struct blocks {
    hn_array data, indices;
    size_t batch, depth;
    hn_shape shape; // Of all the blocks that are listed.
} blocks;

static blocks blocks_of(const hn_call *call) {
    blocks k = {hn_array_of(call, call->in[0]), hn_array_of(call, call->in[1]),
                .batch = (size_t)hn_call_int(call, "batch_dims", 0)};
    const hn_shape data = k.data.shape;
    k.depth = hn_shape_channels(k.indices.shape);
    if (k.batch >= k.indices.shape.rank || k.batch + k.depth > data.rank ||
        hn_shape_span(data, 0, k.batch) != hn_shape_span(k.indices.shape, 0, k.batch) ||
        k.indices.shape.rank - 1 + data.rank - k.batch - k.depth > HN_MAX_RANK) {
        (void)hn_reject(call, "its indices do not fit its data");
        return k;
    }
    k.shape = k.indices.shape;
    k.shape.rank--;
    for (size_t axis = k.batch + k.depth; axis < data.rank; axis++) {
        k.shape.dims[k.shape.rank++] = data.dims[axis];
    }
    return k;
}

// Where in the data the element at `index` of the blocks is.
static size_t block_place(const blocks *k, size_t index) {
    const hn_shape data = k->data.shape;
    const size_t size = hn_shape_span(data, k->batch + k->depth, data.rank);
    const size_t block = index / size;
    size_t place = block / hn_shape_span(k->indices.shape, k->batch, k->indices.shape.rank - 1);
    for (size_t i = 0; i < k->depth; i++) {
        const size_t length = data.dims[k->batch + i];
        place = place * length + hn_array_place(k->indices, block * k->depth + i, length);
    }
    return place * size + index % size;
}

hn_value hn_import_gather_elements(const hn_call *call) {
    const hn_array data = hn_array_of(call, call->in[0]);
    const hn_array indices = hn_array_of(call, call->in[1]);
    const hn_array result = hn_array_make(call->file, indices.shape, data.value.type);
    for (size_t i = 0; i < result.count; i++) {
        hn_array_set(result, i, hn_array_get(data, element_place(call, data, indices, i)));
    }
    return result.value;
}

hn_value hn_import_gather_nd(const hn_call *call) {
    const blocks k = blocks_of(call);
    const hn_array result = hn_array_make(call->file, k.shape, k.data.value.type);
    for (size_t i = 0; i < result.count; i++) {
        hn_array_set(result, i, hn_array_get(k.data, block_place(&k, i)));
    }
    return result.value;
}

static hn_function reduction_of(const hn_call *call) {
    static const hn_function functions[] = {HN_SECOND, HN_ADD, HN_MULTIPLY, HN_MIN, HN_MAX};
    return functions[hn_call_choice(call, "reduction", "none", "add", "mul", "min", "max")];
}

static hn_array updates_of(const hn_call *call, hn_shape shape) {
    const bool fit = hn_shape_count(hn_value_shape(call->in[2])) == hn_shape_count(shape);
    return hn_array_of(call,
                       fit ? call->in[2] : hn_reject(call, "its updates do not fit its indices"));
}

static void update(const hn_call *call, hn_array array, size_t place, hn_number number) {
    hn_array_set(array, place,
                 hn_function_at(call, reduction_of(call), hn_array_get(array, place), number));
}

hn_value hn_import_scatter_elements(const hn_call *call) {
    const hn_array result = hn_array_copy(hn_array_of(call, call->in[0]));
    const hn_array indices = hn_array_of(call, call->in[1]);
    const hn_array updates = updates_of(call, indices.shape);
    for (size_t i = 0; i < updates.count; i++) {
        update(call, result, element_place(call, result, indices, i), hn_array_get(updates, i));
    }
    return result.value;
}

hn_value hn_import_scatter_nd(const hn_call *call) {
    const blocks k = blocks_of(call);
    const hn_array result = hn_array_copy(k.data);
    const hn_array updates = updates_of(call, k.shape);
    for (size_t i = 0; i < updates.count; i++) {
        update(call, result, block_place(&k, i), hn_array_get(updates, i));
    }
    return result.value;
}

hn_value hn_import_non_zero(const hn_call *call) {
    const hn_array x = hn_array_of(call, call->in[0]);
    size_t count = 0;
    for (size_t i = 0; i < x.count; i++) {
        count += hn_array_get(x, i) != 0;
    }
    const hn_array places =
        hn_array_make(call->file, HN_SHAPE(x.shape.rank, count), HN_TYPE(INT64));
    for (size_t i = 0, found = 0; i < x.count; found += hn_array_get(x, i++) != 0) {
        for (size_t axis = 0; axis < x.shape.rank && hn_array_get(x, i) != 0; axis++) {
            const size_t place = i / hn_lanes_of(x.shape, axis).step % x.shape.dims[axis];
            hn_array_set(places, axis * count + found, place);
        }
    }
    return places.value;
}

hn_value hn_import_trilu(const hn_call *call) {
    const hn_array x = hn_array_copy(hn_array_of(call, call->in[0]));
    const hn_number edge = hn_call_float(call, NULL, 1, 0);
    const bool upper = hn_call_int(call, "upper", 1);
    if (x.shape.rank < 2) {
        return hn_reject(call, "its input is no matrix");
    }
    const size_t rows = x.shape.dims[x.shape.rank - 2];
    const size_t columns = hn_shape_channels(x.shape);
    for (size_t i = 0; i < x.count; i++) {
        const int64_t diagonal = (int64_t)(i % columns) - (int64_t)(i / columns % rows);
        if (upper ? diagonal < edge : diagonal > edge) {
            hn_array_set(x, i, 0);
        }
    }
    return x.value;
}
