// Pad. The engine pads with zeros, so any other border is joined on.
#include "quant/onnx/operators.h"

typedef enum border {
    CONSTANT,
    EDGE,
    REFLECT,
    WRAP
} border;

// The element that a place outside `length` copies.
static int64_t source_of(border kind, int64_t place, int64_t length) {
    if (kind == EDGE || length == 1) {
        return place < 0 ? 0 : place < length ? place : length - 1;
    }
    const int64_t period = kind == WRAP ? length : 2 * length - 2;
    place = (place % period + period) % period;
    return place < length ? place : period - place;
}

static hn_value pad_with_copies(const hn_call *call, hn_value x, size_t axis, const size_t pads[2],
                                border kind) {
    const size_t length = hn_value_shape(x).dims[axis];
    const size_t count = pads[0] + length + pads[1];
    if (!length || count > HN_MAX_NODES) {
        return hn_refuse(call, "it has nothing to copy, or is too long");
    }
    int64_t *places = hn_builder_alloc(call->b, count, sizeof *places);
    for (size_t i = 0; places && i < count; i++) {
        places[i] = source_of(kind, (int64_t)i - (int64_t)pads[0], (int64_t)length);
    }
    return hn_value_pick(call, x, axis, (hn_ints){places, count});
}

static hn_value pad_with_number(const hn_call *call, hn_value x, size_t axis, const size_t pads[2],
                                float number) {
    hn_value parts[3] = {[1] = x};
    for (size_t side = 0; side < 2; side++) {
        hn_shape shape = hn_value_shape(x);
        shape.dims[axis] = pads[side];
        parts[2 * side] = (hn_value){hn_emit_filled(call->b, shape, number), HN_PLAIN, x.type};
    }
    return hn_value_concat(call, parts, 3, axis);
}

// As a constant holds it.
static float number_of(const hn_call *call) {
    hn_value given = hn_call_input(call, 2);
    if (!given.node || !hn_shape_count(given.node->shape)) {
        given = hn_value_of(hn_emit_scalar(call->b, hn_call_float(call, "value", HN_NO_INPUT, 0)));
    }
    const bool masks_a_row = call->file->masks_a_row;
    float number = 0;
    if (!hn_is_scalar(
            (hn_is_constant(call->in[0].node) ? given : hn_value_soften(call, given)).node,
            &number)) {
        (void)hn_refuse(call, "its value must be one constant number");
    }
    call->file->masks_a_row = masks_a_row; // What is padded is still there.
    return number;
}

hn_value hn_import_pad(const hn_call *call) {
    hn_value x = call->in[0];
    const size_t rank = hn_value_shape(x).rank;
    const hn_ints stated = hn_call_ints(call, "pads", 1);
    const hn_ints axes = hn_call_ints(call, NULL, 3);
    const size_t count = axes.values ? axes.count : rank;
    const border kind = hn_call_choice(call, "mode", "constant", "edge", "reflect", "wrap");
    const float number = kind == CONSTANT ? number_of(call) : 0;
    hn_call_axes(call, axes, rank);
    if (stated.count != 2 * count || hn_call_failed(call)) {
        return hn_reject(call, "it has %zu pads for %zu axes", stated.count, count);
    }
    hn_attributes zeros = {0};
    bool any_zeros = false;
    for (size_t i = 0; i < count; i++) {
        const size_t axis = axes.values ? hn_call_axis(call, axes.values[i], rank) : i;
        const int64_t ends[] = {stated.values[i], stated.values[count + i]};
        const size_t cuts[] = {ends[0] < 0 ? -(size_t)ends[0] : 0,
                               ends[1] < 0 ? -(size_t)ends[1] : 0};
        const size_t pads[] = {(size_t)ends[0] + cuts[0], (size_t)ends[1] + cuts[1]};
        x = hn_value_take(call, x, axis, cuts[0], hn_value_shape(x).dims[axis] - cuts[0] - cuts[1]);
        if (!pads[0] && !pads[1]) {
            continue;
        }
        if (kind != CONSTANT || number != 0) {
            x = kind == CONSTANT ? pad_with_number(call, x, axis, pads, number)
                                 : pad_with_copies(call, x, axis, pads, kind);
        } else {
            zeros.before[x.layout.at[axis]] = pads[0];
            zeros.after[x.layout.at[axis]] = pads[1];
            any_zeros = true;
        }
    }
    const hn_node draft = {.op = HN_OP_PAD, HN_INPUTS(x.node), .attributes = zeros};
    return any_zeros ? hn_value_like(x, hn_emit(call->b, draft)) : x;
}
