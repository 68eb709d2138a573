// Operators that take tensors apart and put them together.
#include <string.h>

#include "quant/onnx/operators.h"

// Every `step`th element along an axis that ends with one of them. Once the axis is padded to whole
// steps, those are the beginnings of equal rows.
static hn_node *thin(hn_builder *b, hn_node *x, size_t axis, size_t step) {
    if (!x) {
        return NULL;
    }
    hn_shape shape = x->shape;
    shape.dims[axis] = shape.dims[axis] / step + 1;
    const size_t inner = hn_shape_span(shape, axis + 1, shape.rank);
    hn_node pad = {.op = HN_OP_PAD, HN_INPUTS(x)};
    pad.attributes.after[axis] = step - 1;
    const hn_shape rows = HN_SHAPE(hn_shape_span(shape, 0, axis + 1), step * inner);
    const hn_node cut = {.op = HN_OP_SLICE,
                         HN_INPUTS(hn_emit_reshape(b, hn_emit(b, pad), rows)),
                         .attributes = {.after = {0, (step - 1) * inner}}};
    return hn_emit_reshape(b, hn_emit(b, cut), shape);
}

// `count` elements along an axis, from `first`, `step` apart.
static hn_value take(const hn_call *call, hn_value x, size_t axis, size_t first, size_t count,
                     int64_t step) {
    if (!x.node || hn_call_failed(call)) {
        return (hn_value){0};
    }
    const size_t at = x.layout.at[axis];
    hn_shape shape = x.node->shape;
    if (step == 1 || count <= 1) {
        hn_node draft = {.op = HN_OP_SLICE, HN_INPUTS(x.node)};
        draft.attributes.before[at] = first;
        draft.attributes.after[at] = shape.dims[at] - first - count;
        return first == 0 && count == shape.dims[at] ? x
                                                     : hn_value_like(x, hn_emit(call->b, draft));
    }
    if (!hn_is_constant(x.node) && step < 0) {
        int64_t *places = hn_builder_alloc(call->b, count, sizeof *places);
        for (size_t i = 0; places && i < count; i++) {
            places[i] = (int64_t)first + (int64_t)i * step;
        }
        return hn_value_pick(call, x, axis, (hn_ints){places, count});
    }
    if (!hn_is_constant(x.node)) {
        x = take(call, x, axis, first, (count - 1) * (size_t)step + 1, 1);
        return hn_value_like(x, thin(call->b, x.node, at, (size_t)step));
    }
    ptrdiff_t steps[HN_MAX_RANK];
    hn_shape_steps(shape, steps);
    first *= (size_t)steps[at];
    steps[at] *= step;
    shape.dims[at] = count;
    return hn_value_like(x, hn_emit_strided(call->b, x.node, shape, first, steps));
}

hn_value hn_value_take(const hn_call *call, hn_value x, size_t axis, size_t first, size_t count) {
    return take(call, x, axis, first, count, 1);
}

// An index that may count from the end, held from `low` to `high`.
static int64_t bounded(int64_t index, int64_t length, int64_t low, int64_t high) {
    index += index < 0 ? length : 0;
    return index < low ? low : index > high ? high : index;
}

hn_value hn_import_slice(const hn_call *call) {
    const hn_ints starts = hn_call_ints(call, "starts", 1);
    const hn_ints ends = hn_call_ints(call, "ends", 2);
    const hn_ints axes = hn_call_ints(call, "axes", 3);
    const hn_ints steps = hn_call_ints(call, NULL, 4);
    hn_value x = call->in[0];
    if (starts.count > HN_MAX_RANK || ends.count != starts.count ||
        (axes.values && axes.count != starts.count) ||
        (steps.values && steps.count != starts.count)) {
        return hn_reject(call, "its starts, ends, axes and steps differ in number");
    }
    for (size_t i = 0; i < starts.count; i++) {
        const hn_shape shape = hn_value_shape(x);
        const size_t axis =
            hn_call_axis(call, axes.values ? axes.values[i] : (int64_t)i, shape.rank);
        const int64_t length = (int64_t)shape.dims[axis];
        const int64_t step = steps.values ? steps.values[i] : 1;
        if (step == 0) {
            return hn_reject(call, "its step is 0");
        }
        const int64_t back = step < 0;
        const int64_t start = bounded(starts.values[i], length, 0, length - back);
        const int64_t end = bounded(ends.values[i], length, -back, length - back);
        const int64_t count = (end - start + step + (back ? 1 : -1)) / step;
        x = length ? take(call, x, axis, (size_t)start, count > 0 ? (size_t)count : 0, step) : x;
    }
    return x;
}

hn_value hn_import_split(const hn_call *call) {
    const hn_shape shape = hn_value_shape(call->in[0]);
    const size_t axis = hn_call_axis(call, hn_call_int(call, "axis", 0), shape.rank);
    const hn_ints sizes = hn_call_ints(call, "split", 1);
    const size_t parts = call->proto->n_output;
    const size_t even = (shape.dims[axis] + parts - 1) / parts;
    if (sizes.values && sizes.count != parts) {
        return hn_reject(call, "it has %zu sizes for %zu outputs", sizes.count, parts);
    }
    hn_value first = {0};
    for (size_t i = 0, start = 0; i < parts; i++) {
        const size_t left = shape.dims[axis] - start;
        const size_t size = sizes.values ? (size_t)sizes.values[i] : even < left ? even : left;
        *(i ? &call->more[i - 1] : &first) = take(call, call->in[0], axis, start, size, 1);
        start += size;
    }
    return first;
}

hn_value hn_value_concat(const hn_call *call, const hn_value *parts, size_t count, size_t axis) {
    hn_value lead = parts[0]; // Constants are cheap to turn, so a computed part sets the layout.
    for (size_t i = 1; i < count && hn_is_constant(lead.node); i++) {
        lead = parts[i];
    }
    hn_node draft = {.op = HN_OP_CONCAT, .attributes = {.axis = lead.layout.at[axis]}};
    draft.inputs = hn_builder_alloc(call->b, count, sizeof(hn_node *));
    for (size_t i = 0; draft.inputs && i < count; i++) {
        const hn_shape shape = hn_value_shape(parts[i]);
        if (!parts[i].node || shape.rank != hn_value_shape(lead).rank) {
            return hn_reject(call, "its parts differ in rank");
        }
        if (shape.dims[axis] > 0 || (i + 1 == count && draft.input_count == 0)) {
            draft.inputs[draft.input_count++] =
                hn_value_arrange(call->b, parts[i], lead.layout).node;
        }
    }
    return hn_value_like(lead, draft.input_count == 1 ? draft.inputs[0] : hn_emit(call->b, draft));
}

hn_value hn_import_concat(const hn_call *call) {
    const size_t rank = hn_value_shape(call->in[0]).rank;
    return hn_value_concat(call, call->in, call->in_count,
                           hn_call_axis(call, hn_call_int(call, "axis", 0), rank));
}

hn_value hn_import_tile(const hn_call *call) {
    const hn_shape repeats = hn_call_shape(call, hn_call_ints(call, NULL, 1));
    hn_value x = call->in[0];
    for (size_t axis = 0; axis < repeats.rank; axis++) {
        const size_t count = repeats.dims[axis];
        if (repeats.rank != hn_value_shape(x).rank || count == 0 || count > HN_MAX_NODES) {
            return hn_refuse(call, "its repeats are out of range");
        }
        hn_value *parts = hn_builder_alloc(call->b, count, sizeof *parts);
        for (size_t i = 0; parts && i < count; i++) {
            parts[i] = x;
        }
        x = parts ? hn_value_concat(call, parts, count, axis) : (hn_value){0};
    }
    return x;
}

// A negative index counts from the end.
static size_t position_of(int64_t index, size_t length) {
    return (size_t)index + (index < 0 ? length : 0);
}

static hn_value pick_from_constant(const hn_call *call, hn_value x, size_t axis, hn_ints places) {
    const hn_array from = hn_array_of(call, x);
    hn_shape shape = from.shape;
    shape.dims[axis] = places.count;
    const hn_array to = hn_array_make(call->file, shape, x.type);
    const size_t step = hn_lanes_of(shape, axis).step;
    const size_t length = from.shape.dims[axis];
    for (size_t row = 0; to.count && places.count && row < to.count / step; row++) {
        const size_t place = position_of(places.values[row % places.count], length);
        memcpy((float *)to.value.node->data + row * step,
               hn_floats_of(from.value.node) + (row / places.count * length + place) * step,
               step * sizeof(float));
    }
    return to.value;
}

hn_value hn_value_pick(const hn_call *call, hn_value x, size_t axis, hn_ints places) {
    const size_t length = hn_value_shape(x).dims[axis];
    for (size_t i = 0; i < places.count && !hn_call_failed(call); i++) {
        if (position_of(places.values[i], length) >= length) {
            return hn_reject(call, "there is no index %lld among %zu", (long long)places.values[i],
                             length);
        }
    }
    if (hn_is_constant(x.node) && !hn_call_failed(call)) {
        return pick_from_constant(call, x, axis, places);
    }
    if (places.count == 0 || places.count > HN_MAX_NODES) {
        return hn_refuse(call, "it has no indices, or too many");
    }
    hn_value *parts = hn_builder_alloc(call->b, places.count, sizeof *parts);
    if (!parts) {
        return (hn_value){0};
    }
    // Indices that count up are one slice. PyTorch writes as_strided with one for each channel.
    size_t count = 0;
    for (size_t i = 0; i < places.count;) {
        const size_t first = position_of(places.values[i], length);
        size_t run = 1;
        while (++i < places.count && position_of(places.values[i], length) == first + run) {
            run++;
        }
        parts[count++] = take(call, x, axis, first, run, 1);
    }
    return hn_value_concat(call, parts, count, axis);
}

hn_value hn_import_gather(const hn_call *call) {
    const hn_shape from = hn_value_shape(call->in[0]);
    const hn_shape picks = hn_value_shape(call->in[1]);
    const size_t axis = hn_call_axis(call, hn_call_int(call, "axis", 0), from.rank);
    hn_shape to = {.rank = from.rank + picks.rank - 1};
    if (to.rank > HN_MAX_RANK) {
        return hn_refuse(call, "it is past the limit of %d axes", HN_MAX_RANK);
    }
    for (size_t i = 0; i < to.rank; i++) {
        to.dims[i] = i < axis                ? from.dims[i]
                     : i < axis + picks.rank ? picks.dims[i - axis]
                                             : from.dims[i + 1 - picks.rank];
    }
    const hn_value picked = hn_value_pick(call, call->in[0], axis, hn_call_ints(call, NULL, 1));
    return hn_value_reshape(call->b, picked, to);
}
