#include "runtime/vnni/band.h"

// The input lines under so many lines of output.
static size_t lines_under(const hn_band_plan *plan, size_t output_lines) {
    return (output_lines - 1) * plan->node->attributes.stride[0] + plan->window.count;
}

hn_band_plan hn_band_plan_for(const hn_node *conv, const void *input) {
    const hn_conv sizes = hn_conv_of(conv);
    const hn_attributes *a = &conv->attributes;
    const size_t *dims = conv->inputs[0]->shape.dims;
    const size_t pixels = hn_shape_rows(conv->shape);
    hn_band_plan plan = {
        .node = conv,
        .input = input,
        .lines = sizes.pointwise ? pixels : dims[1],
        .line_bytes = sizes.inputs * (sizes.pointwise ? 1 : dims[2]),
        .pixels = pixels,
        .width = sizes.pointwise ? 1 : conv->shape.dims[2],
        .channels = sizes.inputs,
        .window = {.count = sizes.kernel_height, .bytes = sizes.kernel_width * sizes.inputs},
    };
    plan.window.pitch = plan.line_bytes + (a->before[2] + a->after[2]) * sizes.inputs;
    const size_t spanned = hn_least(hn_pieces(HN_BAND_PIXELS, plan.width) + 1, pixels / plan.width);
    // The last vector stored, and the last step read, may reach past the end.
    const size_t vectors = lines_under(&plan, spanned) * plan.window.pitch / HN_VECTOR_BYTES + 2;
    plan.size = vectors * HN_VECTOR_BYTES;
    return plan;
}

// These two write whole vectors, so a band is filled from its start to its end.
static uint8_t *copy(uint8_t *to, const int8_t *from, size_t count) {
    size_t i = 0;
    for (; i + HN_VECTOR_BYTES <= count; i += HN_VECTOR_BYTES) {
        _mm512_storeu_si512(to + i, hn_to_unsigned(_mm512_loadu_si512(from + i)));
    }
    _mm512_storeu_si512(to + i,
                        hn_to_unsigned(_mm512_maskz_loadu_epi8(hn_first(count - i), from + i)));
    return to + count;
}

static uint8_t *pad(uint8_t *to, __m512i zero, size_t count) {
    for (size_t i = 0; i < count; i += HN_VECTOR_BYTES) {
        _mm512_storeu_si512(to + i, zero);
    }
    return to + count;
}

// `first` and `end` count the lines of padding above the input too.
static void copy_lines(const hn_band_plan *plan, size_t first, size_t end, uint8_t *to) {
    const hn_attributes *a = &plan->node->attributes;
    const int8_t zero_point = (int8_t)plan->node->inputs[0]->format.zero_point;
    const __m512i zero = hn_to_unsigned(_mm512_set1_epi8(zero_point));
    const bool contiguous = plan->window.pitch == plan->line_bytes;
    for (size_t at = first, count = 0; at < end; at += count) {
        const size_t line = at - a->before[1]; // Above the input, this wraps around.
        count = line < plan->lines && contiguous ? hn_least(end - at, plan->lines - line) : 1;
        if (line < plan->lines) {
            to = pad(to, zero, a->before[2] * plan->channels);
            to = copy(to, (const int8_t *)plan->input + line * plan->line_bytes,
                      count * plan->line_bytes);
            to = pad(to, zero, a->after[2] * plan->channels);
        } else {
            to = pad(to, zero, plan->window.pitch);
        }
    }
}

// The range of some floats and of 0.
static hn_interval range_of(const float *x, size_t count) {
    __m512 low[HN_BLOCK] = {0};
    __m512 high[HN_BLOCK] = {0};
    for (size_t i = 0; i < count; i += HN_VECTOR_BYTES) {
        const __mmask64 present = hn_first(count - i);
        HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
            const __m512 value =
                _mm512_maskz_loadu_ps((__mmask16)(present >> (v * HN_LANES)), x + i + v * HN_LANES);
            low[v] = _mm512_min_ps(low[v], value);
            high[v] = _mm512_max_ps(high[v], value);
        }
    }
    HN_UNROLL for (size_t v = 1; v < HN_BLOCK; v++) {
        low[0] = _mm512_min_ps(low[0], low[v]);
        high[0] = _mm512_max_ps(high[0], high[v]);
    }
    return (hn_interval){_mm512_reduce_min_ps(low[0]), _mm512_reduce_max_ps(high[0])};
}

static void quantise_pixel(const hn_band_plan *plan, hn_band *band, size_t pixel) {
    const float *x = (const float *)plan->input + (band->first + pixel) * plan->channels;
    const hn_interval range = range_of(x, plan->channels);
    const float factor = range.high - range.low > 0x1p-100F ? 255 / (range.high - range.low) : 1;
    band->scales[pixel] = 1 / factor;
    band->zero_points[pixel] = _mm_cvtss_si32(_mm_set_ss(-range.low * factor));
    const hn_int8_range bytes = {
        _mm512_set1_epi16((int16_t)((uint8_t)band->zero_points[pixel] + INT8_MIN)),
        _mm512_set1_epi8(INT8_MIN), _mm512_set1_epi8(INT8_MAX)};
    for (size_t i = 0; i < plan->channels; i += HN_VECTOR_BYTES) {
        const __mmask64 present = hn_first(plan->channels - i);
        __m512i steps[HN_BLOCK];
        HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
            const __m512 value =
                _mm512_maskz_loadu_ps((__mmask16)(present >> (v * HN_LANES)), x + i + v * HN_LANES);
            steps[v] = _mm512_cvtps_epi32(_mm512_mul_ps(value, _mm512_set1_ps(factor)));
        }
        _mm512_storeu_si512(band->bytes + pixel * plan->channels + i,
                            hn_to_unsigned(hn_in_lane_order(hn_narrow(steps, bytes))));
    }
}

void hn_band_fill(const hn_band_plan *plan, hn_band *band) {
    const size_t *stride = plan->node->attributes.stride;
    const size_t top = band->first / plan->width;
    if (plan->node->format.type == HN_INT8) {
        const size_t spanned = (band->first + band->count - 1) / plan->width - top + 1;
        copy_lines(plan, top * stride[0], top * stride[0] + lines_under(plan, spanned),
                   band->bytes);
    } else {
        for (size_t pixel = 0; pixel < band->count; pixel++) {
            quantise_pixel(plan, band, pixel);
        }
    }
    const size_t across = stride[1] * plan->channels;
    const size_t down = stride[0] * plan->window.pitch;
    const size_t width = plan->width;
    const uint8_t *line = band->bytes;
    for (size_t pixel = 0, x = band->first % width; pixel < band->count; pixel++) {
        band->windows[pixel] = line + x * across;
        if (++x == width) {
            x = 0;
            line += down;
        }
    }
}
