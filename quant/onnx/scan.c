// Operators that run along one axis of a constant.
#include <stdlib.h>

#include "quant/onnx/operators.h"

hn_value hn_import_cum_sum(const hn_call *call) {
    const hn_array x = hn_array_copy(hn_array_of(call, call->in[0]));
    const hn_ints axis = hn_call_ints(call, NULL, 1);
    const hn_lanes lanes =
        hn_lanes_of(x.shape, hn_call_axis(call, axis.count ? axis.values[0] : 0, x.shape.rank));
    const bool backwards = hn_call_int(call, "reverse", 0);
    const bool exclusive = hn_call_int(call, "exclusive", 0);
    for (size_t lane = 0; x.count && lane < lanes.count; lane++) {
        hn_number sum = 0;
        for (size_t i = 0; i < lanes.length; i++) {
            const size_t index = hn_lanes_index(lanes, lane, backwards ? lanes.length - 1 - i : i);
            const hn_number term = hn_array_get(x, index);
            hn_array_set(x, index, exclusive ? sum : sum + term);
            sum += term;
        }
    }
    return x.value;
}

typedef struct ranked {
    hn_number key;
    ptrdiff_t tie;
    size_t place;
} ranked;

static int compare(const void *first, const void *second) {
    const ranked *a = first;
    const ranked *b = second;
    return a->key < b->key ? -1 : a->key > b->key ? 1 : (a->tie > b->tie) - (a->tie < b->tie);
}

typedef struct ranking {
    size_t axis, count;
    bool largest_first, last_first; // The second is for ties.
} ranking;

// Gives the first elements along an axis, and sets where they were.
static hn_value first_of(const hn_call *call, ranking by, hn_value *places) {
    const hn_array x = hn_array_of(call, call->in[0]);
    const hn_lanes from = hn_lanes_of(x.shape, by.axis);
    if (by.count > from.length) {
        return hn_reject(call, "it has only %zu elements to pick from", from.length);
    }
    hn_shape shape = x.shape;
    shape.dims[by.axis] = by.count;
    const hn_lanes to = hn_lanes_of(shape, by.axis);
    const hn_array values = hn_array_make(call->file, shape, x.value.type);
    const hn_array indices = hn_array_make(call->file, shape, HN_TYPE(INT64));
    ranked *row = hn_builder_alloc(call->b, values.count ? from.length : 0, sizeof *row);
    for (size_t lane = 0; row && values.count && lane < from.count; lane++) {
        for (size_t i = 0; i < from.length; i++) {
            const hn_number number = hn_array_get(x, hn_lanes_index(from, lane, i));
            row[i] = (ranked){by.largest_first ? -number : number,
                              by.last_first ? -(ptrdiff_t)i : (ptrdiff_t)i, i};
        }
        qsort(row, from.length, sizeof *row, compare);
        for (size_t i = 0; i < by.count; i++) {
            const size_t index = hn_lanes_index(to, lane, i);
            hn_array_set(values, index, by.largest_first ? -row[i].key : row[i].key);
            hn_array_set(indices, index, row[i].place);
        }
    }
    *places = indices.value;
    return values.value;
}

hn_value hn_import_top_k(const hn_call *call) {
    const hn_ints count = hn_call_ints(call, NULL, 1);
    const ranking by = {
        hn_call_axis(call, hn_call_int(call, "axis", -1), hn_value_shape(call->in[0]).rank),
        count.count ? (size_t)count.values[0] : 0, hn_call_int(call, "largest", 1), false};
    return first_of(call, by, call->proto->n_output > 1 ? call->more : &(hn_value){0});
}

hn_value hn_import_arg_extreme(const hn_call *call) {
    const hn_shape shape = hn_value_shape(call->in[0]);
    const ranking by = {hn_call_axis(call, hn_call_int(call, "axis", 0), shape.rank), 1,
                        call->variant == HN_GREATER, hn_call_int(call, "select_last_index", 0)};
    hn_value places = {0};
    first_of(call, by, &places);
    return hn_call_int(call, "keepdims", 1)
               ? places
               : hn_value_reshape(call->b, places, hn_shape_without(shape, 1U << by.axis));
}
