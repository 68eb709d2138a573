// Attention as two products in dynamic int8, for sets whose bytes are far faster than their words.
// An item of its job is a few queries, and a thread's memo is the head that it has prepared.
//
// Keys and values have a mean and a step for each channel. The keys' means shift all of a query's
// scores alike, and their steps go into the queries. The values' means are added at the end.
#include "runtime/kernels/drivers.h"

enum {
    QUERIES = 30,
    LEAST_ITEMS = 2, // That are worth preparing a head for.
};

// One thread's.
typedef struct stage {
    hn_rows rows;
    // For each channel.
    float *key_means, *key_steps, *value_means, *value_steps, *row;
    int32_t *value_sums;
    int8_t *bytes, *columns; // A head's keys or values, by token and by channel.
    int8_t *keys, *values;   // Panels.
    int8_t *queries, *weights;
    float *scores;
} stage;

typedef struct attention {
    const hn_kernels *kernels;
    const float *in; // [tokens][3][heads][depth]
    float *out;      // [tokens][heads][depth]
    size_t tokens, heads, depth;
    size_t padded_tokens, padded_depth; // To whole vectors of bytes.
    size_t items;                       // For each head.
    float scale;
    char *scratch;
    size_t share; // The bytes of it for each thread.
} attention;

static void *take(char **next, size_t size) {
    *next += hn_round_up(size, HN_CACHE_LINE);
    return *next - hn_round_up(size, HN_CACHE_LINE);
}

static size_t scores_pitch(const attention *a) {
    return a->padded_tokens + hn_vector_bytes(a->kernels);
}

static size_t stage_size(const attention *a) {
    const size_t floats = 6 * a->padded_depth + QUERIES * scores_pitch(a);
    const size_t bytes =
        4 * a->padded_tokens * a->padded_depth + QUERIES * (a->padded_tokens + a->padded_depth);
    return hn_round_up(sizeof(stage) + floats * sizeof(float) + bytes + 16 * HN_CACHE_LINE,
                       HN_CACHE_LINE);
}

static void lay_out(const attention *a, stage *s) {
    char *next = (char *)s;
    take(&next, sizeof *s);
    float **channels[] = {&s->key_means, &s->key_steps, &s->value_means, &s->value_steps, &s->row};
    for (size_t i = 0; i < HN_COUNT(channels); i++) {
        *channels[i] = take(&next, a->padded_depth * sizeof(float));
    }
    s->value_sums = take(&next, a->padded_depth * sizeof(int32_t));
    int8_t **matrices[] = {&s->bytes, &s->columns, &s->keys, &s->values};
    for (size_t i = 0; i < HN_COUNT(matrices); i++) {
        *matrices[i] = take(&next, a->padded_tokens * a->padded_depth);
    }
    s->queries = take(&next, QUERIES * a->padded_depth);
    s->weights = take(&next, QUERIES * a->padded_tokens);
    s->scores = take(&next, QUERIES * scores_pitch(a) * sizeof(float));
}

static const float *token_at(const attention *a, size_t token, size_t third, size_t head) {
    return a->in + ((3 * token + third) * a->heads + head) * a->depth;
}

// Fills `bytes` from the keys or the values.
static void to_bytes(const attention *a, const stage *s, size_t third, size_t head, float *means,
                     float *steps) {
    const hn_tokens tokens = {token_at(a, 0, third, head), a->tokens, a->depth,
                              3 * a->heads * a->depth};
    a->kernels->standardise(&(hn_standardising){tokens, means, steps, s->bytes, a->padded_depth});
}

static size_t panel_columns(const attention *a) {
    return a->kernels->panel_vectors * a->kernels->lanes;
}

static void pack(const attention *a, hn_columns all, int8_t *panels) {
    for (size_t first = 0; first < all.count; first += panel_columns(a)) {
        hn_columns some = all;
        some.first = (const int8_t *)all.first + first * all.stride;
        some.count = hn_least(all.count - first, panel_columns(a));
        a->kernels->pack(&some, panels + first * hn_steps_of(all.runs) * HN_STEP_BYTES);
    }
}

static hn_runs run_of(size_t bytes) {
    return (hn_runs){1, bytes, bytes};
}

static void prepare_head(const attention *a, stage *s, size_t head) {
    lay_out(a, s);
    to_bytes(a, s, 1, head, s->key_means, s->key_steps);
    pack(a, (hn_columns){s->bytes, a->tokens, a->padded_depth, .runs = run_of(a->depth)}, s->keys);
    for (size_t c = 0; c < a->depth; c++) {
        s->key_steps[c] *= a->scale * (float)M_LOG2E;
    }
    to_bytes(a, s, 2, head, s->value_means, s->value_steps);
    const size_t tokens = a->tokens;
    const size_t pitch = a->padded_depth;
    for (size_t c = 0; c < a->depth; c++) {
        const int8_t *restrict from = s->bytes + c;
        int8_t *restrict column = s->columns + c * a->padded_tokens;
        for (size_t token = 0; token < tokens; token++) {
            column[token] = from[token * pitch];
        }
        s->value_sums[c] = a->kernels->sum(column, tokens);
    }
    pack(a, (hn_columns){s->columns, a->depth, a->padded_tokens, .runs = run_of(tokens)},
         s->values);
}

// The product's panel is the first of those that make up its channels.
static void multiply(const attention *a, hn_product p) {
    const size_t columns = panel_columns(a);
    const size_t panel_bytes = columns * hn_steps_of(p.rows->runs) * HN_STEP_BYTES;
    for (size_t left = p.channels; left > 0; left -= p.channels) {
        p.channels = hn_least(left, columns);
        a->kernels->multiply(&p);
        p.panel = (const char *)p.panel + panel_bytes;
        p.out += columns * sizeof(float);
        if (p.finish.scales) {
            p.finish.weights += columns;
            p.finish.scales += columns;
            p.finish.bias += columns;
        }
    }
}

static void score(const attention *a, stage *s, size_t head, hn_span queries) {
    hn_rows *rows = &s->rows;
    const size_t depth = a->depth;
    float *restrict row = s->row;
    rows->count = queries.count;
    rows->runs = run_of(depth);
    for (size_t r = 0; r < queries.count; r++) {
        const float *query = token_at(a, queries.first + r, 0, head);
        for (size_t c = 0; c < depth; c++) {
            row[c] = query[c] * s->key_steps[c];
        }
        const hn_interval range = a->kernels->range(row, depth);
        const float step = fmaxf(fmaxf(range.high, -range.low), 0x1p-100F) / INT8_MAX;
        uint8_t *bytes = (uint8_t *)s->queries + r * a->padded_depth;
        a->kernels->quantise(row, depth, 1 / step, 0, false, bytes);
        rows->starts[r] = bytes;
        rows->scales[r] = step;
    }
    multiply(a, (hn_product){
                    .rows = rows,
                    .panel = s->keys,
                    .channels = a->tokens,
                    .out = (char *)s->scores,
                    .pitch = scores_pitch(a) * sizeof(float),
                });
}

static void mix(const attention *a, stage *s, size_t head, hn_span queries) {
    hn_rows *rows = &s->rows;
    rows->runs = run_of(a->tokens);
    for (size_t r = 0; r < queries.count; r++) {
        int8_t *weights = s->weights + r * a->padded_tokens;
        rows->starts[r] = (const uint8_t *)weights;
        rows->scales[r] = 1 / a->kernels->weigh_bytes(s->scores + r * scores_pitch(a), a->tokens,
                                                      rows->scales[r], weights);
        rows->zero_points[r] = INT8_MIN;
    }
    multiply(a, (hn_product){
                    .rows = rows,
                    .panel = s->values,
                    .finish = {.weights = s->value_sums,
                               .scales = s->value_steps,
                               .bias = s->value_means,
                               .clamp = HN_UNBOUNDED},
                    .type = HN_FP32,
                    .channels = a->depth,
                    .out = (char *)(a->out + (queries.first * a->heads + head) * a->depth),
                    .pitch = a->heads * a->depth * sizeof(float),
                });
}

static void run(void *context, hn_span items, hn_worker *worker) {
    const attention *a = context;
    stage *s = (stage *)(a->scratch + worker->index * a->share);
    for (size_t item = items.first; item < items.first + items.count; item++) {
        const size_t head = item / a->items;
        if (worker->memo != head + 1) {
            worker->memo = head + 1;
            prepare_head(a, s, head);
        }
        const hn_span queries = hn_deal(a->tokens, item % a->items, a->items);
        score(a, s, head, queries);
        mix(a, s, head, queries);
    }
}

hunch_status hn_drive_byte_attention(const hn_site *site) {
    const size_t *dims = site->node->shape.dims;
    const hn_kernels *kernels = site->method.kernels;
    attention a = {
        .kernels = kernels,
        .in = hn_site_input(site, 0).data,
        .out = site->out.data,
        .tokens = dims[0],
        .heads = dims[1],
        .depth = dims[2],
        .padded_tokens = hn_round_up(dims[0], hn_vector_bytes(kernels)),
        .padded_depth = hn_round_up(dims[2], hn_vector_bytes(kernels)),
        .items = hn_pieces(dims[0], QUERIES),
        .scale = site->node->attributes.parameter,
    };
    a.share = stage_size(&a);
    HN_TRY(hn_site_scratch(site, site->threads * a.share, (void **)&a.scratch));
    return hn_site_add_job(
        site, (hn_job){run, &a, .count = a.heads * a.items, .grain = LEAST_ITEMS}, sizeof a);
}
