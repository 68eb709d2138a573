#include "runtime/check/plain.h"

#include "core/half.h"
#include "runtime/kernels/kernels.h"

// What rounding may cost, as a share of the magnitudes that went into a result.
#define FP32_ERROR 1e-4
#define FP16_ERROR 0.03  // Sums too are in fp16.
#define WORD_ERROR 0.02  // Of attention in integers,
#define BYTE_ERROR 0.004 // and in bytes, of its scores too.

#define LEAST_HALF 0x1p-14

typedef struct element {
    const hn_node *node;
    const hn_place *places;
    size_t index;
    size_t at[HN_MAX_RANK]; // The same, along each axis.
    double error;           // One of those above,
    double score_error;     // as is this.
} element;

static inline double stored(const void *data, hn_type type, size_t index) {
    return type == HN_INT8   ? (double)((const int8_t *)data)[index]
           : type == HN_FP16 ? hn_half_to_float(((const uint16_t *)data)[index])
                             : ((const float *)data)[index];
}

static inline double real(hn_place place, hn_format format, size_t index) {
    const double x = stored(place.data, place.type, index);
    return place.type == HN_INT8 ? (x - format.zero_point) * format.scale : x;
}

double hn_plain_read(const hn_node *node, const hn_place *places, size_t index) {
    const hn_place place = places[node->index];
    const size_t channels = hn_shape_channels(node->shape);
    const size_t at =
        place.stride == channels ? index : index / channels * place.stride + index % channels;
    return real(place, node->format, at);
}

static double input(const element *e, size_t which, size_t index) {
    return hn_plain_read(e->node->inputs[which], e->places, index);
}

static double weight(const element *e, size_t which, size_t index) {
    const hn_node *constant = e->node->inputs[which];
    return stored(constant->data, constant->format.type, index);
}

// The index of a place in a shape, which broadcasts.
static size_t index_in(hn_shape shape, size_t rank, const size_t *at) {
    size_t index = 0;
    for (size_t axis = 0; axis < shape.rank; axis++) {
        index =
            index * shape.dims[axis] + (shape.dims[axis] > 1 ? at[rank - shape.rank + axis] : 0);
    }
    return index;
}

static void add_term(hn_estimate *sum, double term, double error) {
    sum->value += term;
    sum->slack += fabs(term) * error;
}

// Arithmetic in fp16 takes a factor, a product or a sum for 0 if it is below the normal numbers.
static void add_product(hn_estimate *sum, double a, double b, hn_type type, double error) {
    const bool flushed = type == HN_FP16 && fmin(fabs(a), fabs(b)) < LEAST_HALF;
    add_term(sum, a * b, flushed ? 1 : error);
    sum->slack += type == HN_FP16 ? fmin(fabs(a * b), LEAST_HALF) : 0;
}

// The index of the first channel under a tap of a window, or SIZE_MAX in the padding.
static size_t pixel_under(const element *e, size_t down, size_t across) {
    const hn_attributes *a = &e->node->attributes;
    const hn_shape x = e->node->inputs[0]->shape;
    if (x.rank != 4) {
        return e->index / hn_shape_channels(e->node->shape) * hn_shape_channels(x);
    }
    const size_t line = e->at[1] * a->stride[0] + down * a->dilation[0] - a->before[1];
    const size_t column = e->at[2] * a->stride[1] + across * a->dilation[1] - a->before[2];
    return line < x.dims[1] && column < x.dims[2]
               ? ((e->at[0] * x.dims[1] + line) * x.dims[2] + column) * x.dims[3]
               : SIZE_MAX;
}

// The step of dynamic int8. A dense layer has one for each row, and a window one in all.
static double dynamic_step(const element *e, hn_conv c) {
    const bool dense = c.pointwise && c.groups == 1;
    const float *x = e->places[e->node->inputs[0]->index].data;
    const size_t first = dense ? pixel_under(e, 0, 0) : 0;
    const size_t end = dense ? first + c.inputs : hn_shape_count(e->node->inputs[0]->shape);
    float low = 0;
    float high = 0;
    for (size_t i = first; i < end; i++) {
        low = x[i] < low ? x[i] : low;
        high = x[i] > high ? x[i] : high;
    }
    return ((double)high - low) / UINT8_MAX;
}

static hn_estimate conv(const element *e) {
    const hn_conv c = hn_conv_of(e->node);
    const hn_node *x = e->node->inputs[0];
    const hn_place place = e->places[x->index];
    const size_t output = e->index % c.outputs;
    const size_t depth = c.inputs / c.groups;
    const size_t first = output / (c.outputs / c.groups) * depth;
    const bool integers = place.type == HN_INT8;
    const double error = integers ? 1e-6 : e->error;
    const double scale = e->node->input_count == 4 ? weight(e, 3, output) : 1;
    hn_estimate sum = {0};
    double weights = 0; // The sum of their magnitudes.
    for (size_t tap = 0; tap < c.kernel_height * c.kernel_width; tap++) {
        const size_t pixel = pixel_under(e, tap / c.kernel_width, tap % c.kernel_width);
        for (size_t i = 0; pixel != SIZE_MAX && i < depth; i++) {
            const double w = weight(e, 1, output * c.taps + tap * depth + i) * scale;
            add_product(&sum, real(place, x->format, pixel + first + i), w, place.type, error);
            weights += fabs(w);
        }
    }
    add_term(&sum, weight(e, 2, output), error);
    if (integers) { // The bias is rounded to a unit of the sum.
        sum.slack += x->format.scale * scale;
    } else if (e->node->input_count == 4) { // Half a step each, and more at the end of the range.
        sum.slack += dynamic_step(e, c) * (weights / 2 + fmin(weights / 2, INT8_MAX * scale));
    }
    return sum;
}

static hn_estimate max_pool(const element *e) {
    const size_t *window = e->node->attributes.window;
    hn_estimate most = {-INFINITY, 0};
    for (size_t tap = 0; tap < window[0] * window[1]; tap++) {
        const size_t pixel = pixel_under(e, tap / window[1], tap % window[1]);
        most.value =
            pixel == SIZE_MAX ? most.value : fmax(most.value, input(e, 0, pixel + e->at[3]));
    }
    return most;
}

static hn_estimate mean(const element *e) {
    const hn_shape x = e->node->inputs[0]->shape;
    const size_t axis = e->node->attributes.axis;
    element along = *e;
    hn_estimate sum = {0};
    for (; along.at[axis] < x.dims[axis]; along.at[axis]++) {
        add_term(&sum, input(e, 0, index_in(x, x.rank, along.at)) / (double)x.dims[axis], e->error);
    }
    return sum;
}

static hn_estimate layer_norm(const element *e) {
    const size_t channels = hn_shape_channels(e->node->shape);
    const size_t c = e->index % channels;
    const float *x = (const float *)e->places[e->node->inputs[0]->index].data + e->index - c;
    hn_estimate centre = {0};
    double variance = e->node->attributes.parameter;
    for (size_t i = 0; i < channels; i++) {
        add_term(&centre, x[i] / (double)channels, e->error);
    }
    for (size_t i = 0; i < channels; i++) {
        variance += (x[i] - centre.value) * (x[i] - centre.value) / (double)channels;
    }
    const double gain = weight(e, 1, c) / sqrt(variance);
    hn_estimate sum = {0, centre.slack * fabs(gain)};
    add_term(&sum, (x[c] - centre.value) * gain, e->error);
    add_term(&sum, weight(e, 2, c), e->error);
    return sum;
}

static hn_estimate softmax(const element *e) {
    const size_t channels = hn_shape_channels(e->node->shape);
    const size_t first = e->index - e->index % channels;
    const double own = input(e, 0, e->index);
    double sum = 0;
    for (size_t i = first; i < first + channels; i++) {
        sum += exp(input(e, 0, i) - own);
    }
    return (hn_estimate){1 / sum, e->error / sum};
}

static hn_estimate matmul(const element *e) {
    const hn_shape a = e->node->inputs[0]->shape;
    const hn_shape b = e->node->inputs[1]->shape;
    element row = *e;
    element column = *e;
    hn_estimate sum = {0};
    for (size_t k = 0; k < hn_shape_channels(a); k++) {
        row.at[a.rank - 1] = column.at[a.rank - 2] = k;
        add_term(&sum,
                 input(e, 0, index_in(a, a.rank, row.at)) *
                     input(e, 1, index_in(b, a.rank, column.at)),
                 e->error);
    }
    return sum;
}

// The softmax is kept relative to the highest score so far.
static hn_estimate attention(const element *e) {
    const size_t *dims = e->node->shape.dims;
    const size_t width = dims[1] * dims[2];
    const float *head =
        (const float *)e->places[e->node->inputs[0]->index].data + e->at[1] * dims[2];
    const float *query = head + e->at[0] * 3 * width;
    double highest = -INFINITY;
    double weights = 0;
    double sum = 0;
    float peak = 0;       // Of the head's values.
    double magnitude = 0; // Of the largest terms of a score.
    for (const float *key = head + width; key < head + dims[0] * 3 * width; key += 3 * width) {
        hn_estimate terms = {0};
        for (size_t i = 0; i < dims[2]; i++) {
            add_term(&terms, (double)query[i] * key[i] * e->node->attributes.parameter, 1);
            peak = fabsf(key[width + i]) > peak ? fabsf(key[width + i]) : peak;
        }
        const double score = terms.value;
        magnitude = fmax(magnitude, terms.slack);
        const double kept = score > highest ? exp(highest - score) : 1;
        const double share = score > highest ? 1 : exp(score - highest);
        highest = fmax(highest, score);
        weights = weights * kept + share;
        sum = sum * kept + share * key[width + e->at[2]];
    }
    return (hn_estimate){sum / weights, peak * (e->error + magnitude * e->score_error)};
}

static hn_estimate scaled_activation(const element *e) {
    const size_t c = e->index % hn_shape_channels(e->node->shape);
    const hn_node function = {.op =
                                  e->node->op == HN_OP_SCALED_SILU ? HN_OP_SILU : HN_OP_HARDSWISH};
    hn_estimate x = {0};
    add_term(&x, input(e, 0, e->index) * weight(e, 1, c), 2 * e->error);
    add_term(&x, weight(e, 2, c), 2 * e->error);
    return (hn_estimate){hn_unary(&function, (float)x.value) * weight(e, 3, c),
                         x.slack * fabs(weight(e, 3, c))};
}

static hn_estimate binary(const element *e) {
    const size_t rank = e->node->shape.rank;
    const double a = input(e, 0, index_in(e->node->inputs[0]->shape, rank, e->at));
    const double b = input(e, 1, index_in(e->node->inputs[1]->shape, rank, e->at));
    const hn_op op = e->node->op;
    hn_estimate sum = {0};
    if (!hn_op_is_arithmetic(op)) {
        sum.value = op == HN_OP_MINIMUM ? fmin(a, b) : fmax(a, b);
    } else if (op == HN_OP_MULTIPLY || op == HN_OP_DIVIDE) {
        add_product(&sum, a, op == HN_OP_MULTIPLY ? b : 1 / b, e->places[e->node->index].type,
                    e->error);
    } else {
        add_term(&sum, a, e->error);
        add_term(&sum, op == HN_OP_ADD ? b : -b, e->error);
    }
    return sum;
}

// Such a function may be a difference of terms that are about as large as 1, or as its input.
static hn_estimate unary(const element *e) {
    const double x = input(e, 0, e->index);
    const double y = hn_unary(e->node, (float)x);
    return (hn_estimate){y, (fabs(y) + (fabs(x) + 1) / 10) * e->error};
}

static hn_estimate moved(const element *e) {
    const hn_node *node = e->node;
    const hn_attributes *a = &node->attributes;
    size_t at[HN_MAX_RANK] = {0};
    size_t which = 0;
    for (size_t axis = 0; axis < node->shape.rank; axis++) {
        at[node->op == HN_OP_TRANSPOSE ? a->order[axis] : axis] =
            e->at[axis] + (node->op == HN_OP_SLICE ? a->before[axis] : 0) -
            (node->op == HN_OP_PAD ? a->before[axis] : 0);
        if (node->op == HN_OP_PAD && at[axis] >= node->inputs[0]->shape.dims[axis]) {
            return (hn_estimate){0};
        }
    }
    while (node->op == HN_OP_CONCAT && at[a->axis] >= node->inputs[which]->shape.dims[a->axis]) {
        at[a->axis] -= node->inputs[which++]->shape.dims[a->axis];
    }
    const size_t index = node->op == HN_OP_RESHAPE
                             ? e->index
                             : index_in(node->inputs[which]->shape, node->shape.rank, at);
    return (hn_estimate){input(e, which, index), 0};
}

static hn_estimate (*const operators[HN_OP_COUNT])(const element *) = {
    [HN_OP_CONVERT] = unary,
    [HN_OP_CONV] = conv,
    [HN_OP_MAX_POOL] = max_pool,
    [HN_OP_MEAN] = mean,
    [HN_OP_LAYER_NORM] = layer_norm,
    [HN_OP_SOFTMAX] = softmax,
    [HN_OP_MATMUL] = matmul,
    [HN_OP_ATTENTION] = attention,
    [HN_OP_SCALED_SILU... HN_OP_SCALED_HARDSWISH] = scaled_activation,
    [HN_OP_ADD... HN_OP_MAXIMUM] = binary,
    [HN_OP_CLAMP... HN_OP_SQRT] = unary,
    [HN_OP_RESHAPE... HN_OP_CONCAT] = moved,
};

static double clamped(double x, double low, double high) {
    return x < low ? low : x > high ? high : x;
}

hn_estimate hn_plain_estimate(const hn_node *node, hn_method method, const hn_place *places,
                              size_t index) {
    const hn_type type = places[node->index].type;
    const hn_format format = node->format;
    element e = {node, places, index, .error = type == HN_FP16 ? FP16_ERROR : FP32_ERROR};
    if (node->op == HN_OP_ATTENTION && method.kernels) {
        e.error = WORD_ERROR;
        e.score_error = method.kernels->weigh_bytes ? BYTE_ERROR : 0;
    }
    for (size_t axis = node->shape.rank; axis-- > 0; index /= node->shape.dims[axis]) {
        e.at[axis] = index % node->shape.dims[axis];
    }
    hn_estimate estimate = operators[node->op](&e);
    const double largest = type == HN_FP16 ? HN_HALF_MAX : 0x1p127;
    if (!(fabs(estimate.value) + estimate.slack < largest)) { // Anything may come of an overflow.
        return (hn_estimate){0, INFINITY};
    }
    estimate.value = clamped(estimate.value, node->clamp.low, node->clamp.high);
    if (type == HN_INT8) {
        estimate.value =
            clamped(estimate.value, (INT8_MIN - format.zero_point) * (double)format.scale,
                    (INT8_MAX - format.zero_point) * (double)format.scale);
    }
    // Half a step, or the numbers that are too small for a float and are flushed to zero.
    estimate.slack += type == HN_INT8 ? 0.51 * format.scale : type == HN_FP16 ? 0x1p-12 : 0x1p-100;
    return estimate;
}
