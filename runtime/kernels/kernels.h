// What a kernel set gives the drivers: its sizes, its packers and its inner loops.
//
// Convolutions, dense layers and attention all come down to a matrix product in integers. The
// right-hand matrix is packed into panels, a few vectors wide, with a column in each 32-bit lane. A
// step of a panel holds four bytes, or two 16-bit words, of each column:
//
//     step 0: [column 0: bytes 0-3][column 1: bytes 0-3] ... [last column: bytes 0-3]
//     step 1: [column 0: bytes 4-7] ...
//
// A tile is a few rows of the left-hand matrix times one panel. Its sums fill the registers. They
// are exact modulo 2^32, so a result that fits in 32 bits is right, whatever came between.
//
// Every loop may read HN_SLACK bytes past its input.
#ifndef HUNCH_RUNTIME_KERNELS_KERNELS_H
#define HUNCH_RUNTIME_KERNELS_KERNELS_H

#include <stdint.h>

#include "core/graph/graph.h"
#include "core/sizes.h"

enum {
    HN_STEP_BYTES = 4,
    HN_MOST_VECTOR_BYTES = 64,
    HN_BAND_PIXELS = 384, // Enough to pay for fetching the weights, and few enough to stay cached.
    HN_QUERIES = 6,       // That attention takes at a time.
    HN_SLIDING_PAIRS = 5,
    HN_MOST_SIDE = 5,
    HN_POINTS = 6, // Of Winograd's transforms, along an axis: 0, 1, -1, 2, -2 and infinity.
};

// The bytes that make up one row or column: `count` runs, `pitch` apart. A convolution has a run
// for each line of its window. A run takes whole steps, and a column has zeros for what is left
// over.
typedef struct hn_runs {
    size_t count, bytes, pitch;
} hn_runs;

static inline size_t hn_steps_of(hn_runs runs) {
    return runs.count * hn_pieces(runs.bytes, HN_STEP_BYTES);
}

// `count` columns, `stride` bytes apart, to pack into a panel of as many vectors as they need.
typedef struct hn_columns {
    const void *first;
    size_t count, stride;
    hn_runs runs;
    bool flip; // Whether to add 128 to each byte, which makes it unsigned.
} hn_columns;

// What turns sums into results. The arrays have whole vectors, with an entry for each channel.
typedef struct hn_finish {
    const int32_t *weights; // The sum of a channel's.
    const int32_t *offsets; // Added to the sums. To fp32 they are 0.
    const float *scales;
    const float *bias;            // To fp32 only, as is
    hn_interval clamp;            // this.
    int8_t zero_point, low, high; // To int8 only, as is
    bool small; // this: whether every sum is within 2^22 of 0, and every result within 2^14.
} hn_finish;

// A step that is added to one row's sums: see `split_row`. Each row that has any has a slot,
// counted from 1, for the total of all the extra steps as far as its last.
typedef struct hn_extra_step {
    uint16_t step, slot;
    int8_t bytes[HN_STEP_BYTES];
} hn_extra_step;

typedef struct hn_extra_steps {
    hn_extra_step *first, *end;
    uint16_t slot; // For those that are added next.
} hn_extra_steps;

// The left-hand matrix of a product. The arrays have an entry for each row.
typedef struct hn_rows {
    size_t count;
    hn_runs runs;
    bool words; // Else bytes. The panel has the same.
    const uint8_t *starts[HN_BAND_PIXELS];
    float scales[HN_BAND_PIXELS]; // How a row of fp32 was quantised.
    int32_t zero_points[HN_BAND_PIXELS];

    // For split rows. A row's sums gain its offset, and what the total gains from its slot to the
    // next row's.
    int32_t offsets[HN_BAND_PIXELS];
    int32_t centre; // What was taken from each byte of an int8 input.
    uint16_t slots[HN_BAND_PIXELS + 1];
    hn_extra_steps extras;
    void *totals; // Room for a step of a panel in each slot.
} hn_rows;

typedef struct hn_product {
    const hn_rows *rows;
    const void *panel; // The next one follows it.
    hn_finish finish;  // Zeroed, it leaves small sums as `weigh_bytes` takes them.
    size_t channels;
    hn_type type; // Of the results,
    char *out;    // which go here,
    size_t pitch; // with this many bytes from row to row.
} hn_product;

typedef struct hn_word_product {
    const int16_t *rows;
    size_t count, pitch; // Words from row to row.
    const void *panel;
    size_t vectors, steps;
    int32_t *sums;
    size_t sums_pitch;
    bool add; // To what `sums` holds.
} hn_word_product;

// A form of Winograd's method: along one axis or each of two, HN_POINTS products give the outputs
// of a filter of 3 or 4 taps. Data between the stages lies in planes, one for each point.
typedef struct hn_form {
    size_t axes, taps;
} hn_form;

// A square or line of pixels at each corner becomes a row of words in each point's plane.
typedef struct hn_input_transform {
    size_t axes;
    const uint8_t *const *corners;
    size_t count;
    size_t offset, length; // The bytes of each pixel. Words are written in whole vectors.
    size_t outer, inner;   // Bytes from pixel to pixel. With one axis, it is the inner one.
    int16_t *words;
    size_t pitch, plane; // In words.
} hn_input_transform;

// What `pack_words` made of the taps becomes a panel of words for each point.
typedef struct hn_weight_transform {
    hn_form form;
    size_t outer_point; // With two axes, it makes only the points that have this one.
    const int8_t *taps;
    size_t vectors; // In each of the panels, which follow one another.
    void *panels;
} hn_weight_transform;

// Rows of sums to make into int8 results, each at its own place.
typedef struct hn_results {
    const int32_t *sums; // Whole vectors for each row, and room for a row more.
    int8_t *const *places;
    size_t count;
    size_t channel, channels;
    hn_finish finish;
} hn_results;

// Depthwise layers take a vector of channels at a time. A few lines of the input are stacked, so
// that a lane holds a column of one channel's window. Four vectors of such lanes are a block.
typedef struct hn_stack {
    const int8_t *lines[HN_STEP_BYTES];
    size_t depth;         // How many there are.
    size_t width, stride; // Their pixels, and the bytes from one to the next.
    size_t channels;
    void *blocks; // A block for each pixel,
    size_t pitch; // this many apart.
} hn_stack;

typedef struct hn_depthwise_line {
    const void *filter; // Blocks: the sums' starting values, the scales, and then the taps.
    size_t taps;
    const void *blocks;
    size_t step; // Blocks from one window to the next.
    size_t width, channels;
    int8_t *out;
    size_t stride;
    hn_finish finish; // Without its arrays.
} hn_depthwise_line;

// The same for a 3x3 window and half a vector of channels, from the lines as they are.
typedef struct hn_sliding_line {
    // Pairs of vectors: the starting sums, the scales, and HN_SLIDING_PAIRS of taps. The first
    // three are the top two of each column. Then come the bottom line's first two, and 0 with its
    // last.
    const void *filter;
    const int8_t *lines[3];
    size_t in_width, in_stride;
    size_t before;  // Columns of padding,
    int8_t padding; // which hold this.
    size_t step;    // 1 or 2.
    size_t width;
    int8_t *out;
    size_t stride;
    hn_finish finish; // Without its arrays.
} hn_sliding_line;

// A patch of outputs for a square window of 3 or 5, from the lines as they are. It moves across by
// 1 or 2. Strides and offsets are in bytes.
typedef struct hn_tapped_patch {
    // In int8, for a vector of channels: a block of starting sums, one of scales, and a vector for
    // each tap. In fp32, for two vectors of them: the biases, and then each tap.
    const void *filter;
    size_t offset; // Of those channels, in a pixel.
    hn_span down, across;
    const int8_t *const *lines; // All of the input's, with those of padding.
    const int8_t *blank;        // A pixel of padding.
    size_t side, in_width, in_stride;
    size_t before, steps[2];
    hn_span inside; // The outputs of a line whose windows have no padding at either side.
    int8_t *out;    // The whole.
    size_t stride, pitch;
    hn_finish finish; // Without its arrays.
} hn_tapped_patch;

// Pixels of `channels` bytes with no gaps, in lines that are `pitch` bytes apart.
typedef struct hn_window {
    const int8_t *first;
    size_t height, width, channels, pitch;
} hn_window;

// One head's queries, keys or values.
typedef struct hn_tokens {
    const float *first;
    size_t count, depth, stride;
} hn_tokens;

// Each channel of the tokens less its mean, in steps such that the farthest is 127. All three are
// written in whole vectors of channels.
typedef struct hn_standardising {
    hn_tokens tokens;
    float *means, *steps;
    int8_t *bytes;
    size_t pitch;
} hn_standardising;

// factor * hardswish(gain * x + bias) + zero_point, from int8 to int8, in whole vectors. The arrays
// go round again for a vector after the last channel. No result is 2^14 from 0 before its clamp.
typedef struct hn_scaled_steps {
    const int8_t *in;
    int8_t *out;
    size_t count;
    size_t channel, channels; // The first element's, and how many there are.
    const float *gain, *bias, *factor;
    float zero_point;
} hn_scaled_steps;

// (x - zero_point) * gate * scale + out_zero_point, for whole pixels. The gates go round again
// too, and the results are as small.
typedef struct hn_gating {
    const int8_t *in;
    int8_t *out;
    size_t count, channels;
    const int16_t *gates;
    float scale;
    int8_t zero_point, out_zero_point;
} hn_gating;

// A loop that is NULL leaves its work to another method.
typedef struct hn_kernels {
    size_t lanes;         // Of 32 bits, in a vector.
    size_t panel_vectors; // At most.
    size_t stack_depth;   // Lines in a lane: four bytes, or two words.
    size_t band_bytes;    // Of the first cache that a narrow layer's band may fill, or 0 for any.
    bool signed_rows;     // Whether both sides of a product in bytes are signed,
    bool pairs_products;  // and whether two share a word, so that a weight of -128 is too large.
    // The time of a step on one vector, counted in additions of vectors.
    float byte_cost, word_cost;

    // Whole products. In bytes, the rows are unsigned and the panel signed, unless the set splits
    // rows or has signed ones.
    void (*pack)(const hn_columns *columns, void *panel);
    int32_t (*sum)(const int8_t *bytes, size_t count);
    void (*multiply)(const hn_product *product);
    // These two write whole vectors. The second takes each x to x * factor + zero_point.
    void (*flip)(const int8_t *from, size_t count, uint8_t *to);
    void (*quantise)(const float *x, size_t count, float factor, int8_t zero_point, bool flip,
                     uint8_t *to);
    hn_interval (*range)(const float *x, size_t count); // Of those and 0.

    // For a CPU that adds each pair of products in 16 bits, where they could saturate. The panel
    // is then the unsigned side, and the rows are kept small instead. This writes a row less
    // `centre`, in whole vectors, and moves what is too much for a pair into at most two extra
    // steps. `centre` is from -64 to 63. Returns the sum of the row as it was.
    int32_t (*split_row)(const uint8_t *row, hn_runs runs, int8_t centre, uint8_t *to,
                         hn_extra_steps *extras);

    // Such a set also does whole products in signed words. This writes whole vectors.
    void (*widen)(const int8_t *from, size_t count, uint8_t *to);

    // Products in words, as far as the sums.
    void (*multiply_words)(const hn_word_product *product);

    // Winograd's method. The packer takes a run
    // of an even length for each tap, and leaves bytes: [step][vector][tap][lane][2].
    void (*pack_words)(const hn_columns *columns, int8_t *panel);
    void (*transform_input)(const hn_input_transform *transform);
    void (*transform_weights)(const hn_weight_transform *transform);
    // The first planes become the outputs' sums. Each has `vectors`, and the next one follows it.
    void (*transform_sums)(hn_form form, int32_t *sums, size_t vectors);
    void (*finish)(const hn_results *results);

    void (*stack)(const hn_stack *stack);
    void (*convolve_line)(const hn_depthwise_line *line);
    void (*slide)(const hn_sliding_line *line);
    size_t most_tapped_side;
    void (*tap_patch)(const hn_tapped_patch *patch);
    void (*tap_fp32_patch)(const hn_tapped_patch *patch); // Its side is 3.
    void (*pool)(const hn_window *window, int8_t *maxima);

    // Attention in words. Rows of words and of sums have whole vectors of lanes.
    float (*peak)(hn_tokens tokens); // The largest magnitude.
    void (*to_words)(hn_tokens tokens, float factor, int16_t *rows);
    void (*to_panels)(hn_tokens tokens, float factor, void *panels); // Two tokens to a step.
    // The softmax of each row, in base 2 and times `factor`, as weights that sum to about
    // INT16_MAX. It takes HN_QUERIES rows of `count` scores, and spoils them.
    void (*weigh)(int32_t *scores, size_t count, float factor, int16_t *weights);
    void (*scale)(const int32_t *sums, size_t count, float factor, float *out);

    // Attention in bytes. The second takes a row of a product that has no scales, and gives 2 to
    // the power of each sum times `factor`, as weights of up to 255, less 128. It returns their
    // total. It writes whole vectors of them, and spoils as many sums past the last.
    void (*standardise)(const hn_standardising *standardising);
    float (*weigh_bytes)(float *sums, size_t count, float factor, int8_t *weights);

    // These three need at least a vector of channels. The third adds up each one over the rows.
    void (*hardswish)(const hn_scaled_steps *steps);
    void (*gate)(const hn_gating *gating);
    void (*total_rows)(const int8_t *in, size_t rows, size_t channels, int zero_point, float *sums);
    void (*gelu)(const float *in, size_t count, float *out);
} hn_kernels;

static inline size_t hn_vector_bytes(const hn_kernels *kernels) {
    return kernels->lanes * HN_STEP_BYTES;
}

#endif
