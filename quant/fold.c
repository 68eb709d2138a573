// Constant folding: operators computed plainly, at conversion.
#include <string.h>

#include "quant/builder.h"
#include "runtime/check/plain.h"

#define MOST_WORK 2e9 // Multiply-adds, which is some seconds.

void hn_shape_steps(hn_shape shape, ptrdiff_t steps[HN_MAX_RANK]) {
    for (size_t axis = 0; axis < HN_MAX_RANK; axis++) {
        steps[axis] = (ptrdiff_t)hn_shape_span(shape, axis + 1, shape.rank);
    }
}

hn_node *hn_emit_strided(hn_builder *b, const hn_node *constant, hn_shape shape, size_t first,
                         const ptrdiff_t *steps) {
    float *out = NULL;
    hn_node *result = constant ? hn_emit_constant(b, shape, &out) : NULL;
    const size_t count = result ? hn_shape_count(shape) : 0;
    size_t index[HN_MAX_RANK] = {0};
    ptrdiff_t at = (ptrdiff_t)first;
    for (size_t i = 0; i < count; i++) {
        out[i] = hn_floats_of(constant)[at];
        for (size_t axis = shape.rank; axis-- > 0;) {
            at += steps[axis];
            if (++index[axis] < shape.dims[axis]) {
                break;
            }
            at -= steps[axis] * (ptrdiff_t)index[axis];
            index[axis] = 0;
        }
    }
    return result;
}

// The steps that walk a constant as though it had been broadcast to `rank` axes.
static void broadcast_steps(const hn_node *constant, size_t rank, ptrdiff_t steps[HN_MAX_RANK]) {
    const hn_shape shape = hn_shape_widen(constant->shape, rank);
    hn_shape_steps(shape, steps);
    for (size_t axis = 0; axis < rank; axis++) {
        steps[axis] = shape.dims[axis] == 1 ? 0 : steps[axis];
    }
}

static hn_node *reshaped(hn_builder *b, const hn_node *constant, hn_shape shape) {
    const hn_node draft = {
        .op = HN_OP_CONSTANT, .format = constant->format, .shape = shape, .data = constant->data};
    return hn_builder_add(b, draft);
}

hn_node *hn_emit_expanded(hn_builder *b, hn_node *constant, hn_shape shape) {
    if (!constant || hn_shape_count(constant->shape) == hn_shape_count(shape)) {
        return !constant || hn_shape_equal(constant->shape, shape) ? constant
                                                                   : reshaped(b, constant, shape);
    }
    ptrdiff_t steps[HN_MAX_RANK];
    broadcast_steps(constant, shape.rank, steps);
    return hn_emit_strided(b, constant, shape, 0, steps);
}

static float of_pair(const hn_node *node, float left, float right) {
    const float result = node->op == HN_OP_ADD        ? left + right
                         : node->op == HN_OP_SUBTRACT ? left - right
                         : node->op == HN_OP_MULTIPLY ? left * right
                         : node->op == HN_OP_MINIMUM  ? fminf(left, right)
                         : node->op == HN_OP_MAXIMUM  ? fmaxf(left, right)
                                                      : left / right;
    return result < node->clamp.low    ? node->clamp.low
           : result > node->clamp.high ? node->clamp.high
                                       : result;
}

static hn_node *fold_element_wise(hn_builder *b, const hn_node *node) {
    // An operand that had to be expanded is a fresh copy, so the result can take its place.
    hn_node *operands[2] = {0};
    hn_node *result = NULL;
    for (size_t i = 0; i < node->input_count; i++) {
        operands[i] = hn_emit_expanded(b, node->inputs[i], node->shape);
        if (!operands[i]) {
            return NULL;
        }
        result = operands[i]->data != node->inputs[i]->data ? operands[i] : result;
    }
    float *out = result ? (float *)result->data : NULL;
    result = result ? result : hn_emit_constant(b, node->shape, &out);
    const size_t count = result && operands[0] ? hn_shape_count(node->shape) : 0;
    for (size_t i = 0; i < count; i++) {
        const float x = hn_floats_of(operands[0])[i];
        out[i] = operands[1] ? of_pair(node, x, hn_floats_of(operands[1])[i]) : hn_unary(node, x);
    }
    return result;
}

static hn_node *fold_view(hn_builder *b, const hn_node *node) {
    ptrdiff_t input_steps[HN_MAX_RANK];
    ptrdiff_t steps[HN_MAX_RANK] = {0};
    size_t first = 0;
    hn_shape_steps(node->inputs[0]->shape, input_steps);
    for (size_t axis = 0; axis < node->shape.rank; axis++) {
        steps[axis] =
            input_steps[node->op == HN_OP_TRANSPOSE ? node->attributes.order[axis] : axis];
        first += node->attributes.before[axis] * (size_t)steps[axis];
    }
    return hn_emit_strided(b, node->inputs[0], node->shape, first, steps);
}

static hn_node *fold_pad(hn_builder *b, const hn_node *node) {
    const hn_node *x = node->inputs[0];
    ptrdiff_t steps[HN_MAX_RANK];
    hn_shape_steps(node->shape, steps);
    float *out = NULL;
    hn_node *result = hn_emit_constant(b, node->shape, &out);
    const size_t count = result ? hn_shape_count(x->shape) : 0;
    for (size_t i = 0; i < count; i++) {
        size_t at = 0;
        for (size_t axis = x->shape.rank, rest = i; axis-- > 0; rest /= x->shape.dims[axis]) {
            at +=
                (rest % x->shape.dims[axis] + node->attributes.before[axis]) * (size_t)steps[axis];
        }
        out[at] = hn_floats_of(x)[i];
    }
    return result;
}

static hn_node *fold_concat(hn_builder *b, const hn_node *node) {
    const size_t axis = node->attributes.axis;
    float *out = NULL;
    hn_node *result = hn_emit_constant(b, node->shape, &out);
    const size_t blocks = result ? hn_shape_span(node->shape, 0, axis) : 0;
    for (size_t block = 0; block < blocks; block++) {
        for (size_t i = 0; i < node->input_count; i++) {
            const size_t size = hn_shape_span(node->inputs[i]->shape, axis, node->shape.rank);
            memcpy(out, hn_floats_of(node->inputs[i]) + block * size, size * sizeof *out);
            out += size;
        }
    }
    return result;
}

// Of each element of a layer's result.
static double work_of(const hn_node *node) {
    const hn_shape x = node->inputs[0]->shape;
    switch (node->op) {
    case HN_OP_MAX_POOL:
        return (double)(node->attributes.window[0] * node->attributes.window[1]);
    case HN_OP_MEAN:
        return (double)x.dims[node->attributes.axis];
    case HN_OP_CONV:
        return (double)hn_conv_of(node).taps;
    default:
        return (double)hn_shape_channels(x);
    }
}

// By the plain C that the engine's operators are checked against.
static hn_node *fold_layer(hn_builder *b, hn_node *node) {
    hn_node nodes[4] = {*node};
    hn_node *inputs[HN_COUNT(nodes) - 1];
    hn_place places[HN_COUNT(nodes)] = {{.type = HN_FP32}};
    if (node->op > HN_OP_MATMUL || node->op == HN_OP_CONVERT ||
        node->input_count > HN_COUNT(inputs)) {
        return node;
    }
    nodes[0].index = 0;
    nodes[0].inputs = inputs;
    for (size_t i = 0; i < node->input_count; i++) {
        hn_node *x = inputs[i] = &nodes[i + 1];
        *x = *node->inputs[i];
        x->index = i + 1;
        places[i + 1] = (hn_place){(void *)x->data, HN_FP32, hn_shape_channels(x->shape)};
        if (x->format.type != HN_FP32) {
            return node;
        }
    }
    const size_t count = hn_shape_count(node->shape);
    if (!hn_shape_count(node->inputs[0]->shape) ||
        (b->work_done += (double)count * work_of(node)) > MOST_WORK) {
        hn_builder_fail(b, HUNCH_ERROR_LIMIT, "its constant is empty, or is too much to work out");
    }
    float *out = NULL;
    hn_node *result = hn_emit_constant(b, node->shape, &out);
    for (size_t i = 0; result && i < count; i++) {
        const hn_estimate estimate = hn_plain_estimate(nodes, (hn_method){0}, places, i);
        out[i] = isfinite(estimate.slack) ? (float)estimate.value : NAN;
    }
    return result;
}

hn_node *hn_fold(hn_builder *b, hn_node *node) {
    switch (node->op) {
    case HN_OP_RESHAPE:
        return reshaped(b, node->inputs[0], node->shape);
    case HN_OP_TRANSPOSE:
    case HN_OP_SLICE:
        return fold_view(b, node);
    case HN_OP_PAD:
        return fold_pad(b, node);
    case HN_OP_CONCAT:
        return fold_concat(b, node);
    default:
        return hn_op_is_unary(node->op) || hn_op_is_binary(node->op) ? fold_element_wise(b, node)
                                                                     : fold_layer(b, node);
    }
}
