// Attention in 16-bit integers, a head at a time and a few queries at a time, so that the scores
// never leave the cache. An item of its job is those few, and a thread's memo is the head that it
// has prepared.
#include "runtime/kernels/drivers.h"

enum {
    LEAST_ITEMS = 8,  // That are worth preparing a head for.
    FEW_TOKENS = 512, // The rounding of so many weights moves their sum by under 1%.
};

typedef struct attention {
    const hn_kernels *kernels;
    const float *in; // [tokens][3][heads][depth]
    float *out;      // [tokens][heads][depth]
    size_t tokens, heads, depth;
    size_t padded_tokens, padded_depth; // To whole vectors of lanes.
    float scale;
    char *scratch;
    size_t share; // The bytes of it for each thread.
} attention;

// The start of one thread's scratch. The rest follows in this order.
typedef struct stage {
    _Alignas(HN_CACHE_LINE) int16_t *keys; // Panels,
    int16_t *values;                       // as these are.
    int16_t *rows;                         // The keys before they are packed, and then the queries.
    int32_t *scores;                       // [HN_QUERIES][tokens]
    int32_t *results;                      // [HN_QUERIES][depth]
    int16_t *weights;                      // [HN_QUERIES][tokens]
    float score_factor, result_factor;
} stage;

static size_t stage_size(const attention *a) {
    const size_t words = 3 * a->padded_tokens * a->padded_depth + HN_QUERIES * a->padded_tokens;
    const size_t sums = HN_QUERIES * (a->padded_tokens + a->padded_depth);
    return hn_round_up(sizeof(stage) + words * sizeof(int16_t) + sums * sizeof(int32_t),
                       HN_CACHE_LINE);
}

static void lay_out(const attention *a, stage *s) {
    const size_t matrix = a->padded_tokens * a->padded_depth;
    s->keys = (int16_t *)(s + 1);
    s->values = s->keys + matrix;
    s->rows = s->values + matrix;
    s->scores = (int32_t *)(s->rows + matrix);
    s->results = s->scores + HN_QUERIES * a->padded_tokens;
    s->weights = (int16_t *)(s->results + HN_QUERIES * a->padded_depth);
}

// The factor that takes the largest magnitude to `limit`.
static float factor_for(const attention *a, hn_tokens tokens, float limit) {
    return limit / fmaxf(a->kernels->peak(tokens), 0x1p-40F);
}

// Queries and keys are held to where their dot product fits in 32 bits. Returns the factor.
static float to_words(const attention *a, hn_tokens tokens, int16_t *rows) {
    const float factor =
        factor_for(a, tokens, fminf(sqrtf(0x1p31F / (float)a->depth) - 1, INT16_MAX));
    a->kernels->to_words(tokens, factor, rows);
    return factor;
}

static hn_tokens tokens_of(const attention *a, size_t head, size_t third) {
    const size_t width = a->heads * a->depth;
    return (hn_tokens){a->in + third * width + head * a->depth, a->tokens, a->depth, 3 * width};
}

static void prepare_head(const attention *a, stage *s, size_t head) {
    const hn_kernels *kernels = a->kernels;
    const size_t panel = kernels->panel_vectors * kernels->lanes;
    lay_out(a, s);
    const float key_factor = to_words(a, tokens_of(a, head, 1), s->rows);
    for (size_t first = 0; first < a->tokens; first += panel) {
        const hn_columns columns = {
            .first = s->rows + first * a->padded_depth,
            .count = hn_least(a->tokens - first, panel),
            .stride = a->padded_depth * sizeof(int16_t),
            .runs = {.count = 1, .bytes = a->depth * sizeof(int16_t)},
        };
        kernels->pack(&columns, s->keys + first * hn_round_up(a->depth, 2));
    }
    const float query_factor = to_words(a, tokens_of(a, head, 0), s->rows);
    const float value_factor = factor_for(a, tokens_of(a, head, 2), INT16_MAX);
    kernels->to_panels(tokens_of(a, head, 2), value_factor, s->values);
    s->score_factor = a->scale * (float)M_LOG2E / key_factor / query_factor;
    s->result_factor = 1 / (value_factor * INT16_MAX);
}

// The product's panel is the first of those that make up its `sums_pitch` columns.
static void multiply(const hn_kernels *kernels, hn_word_product product) {
    for (size_t left = product.sums_pitch; left > 0;) {
        const size_t columns = hn_least(left, kernels->panel_vectors * kernels->lanes);
        product.vectors = left == columns ? columns / kernels->lanes : kernels->panel_vectors;
        kernels->multiply_words(&product);
        product.panel = (const char *)product.panel + columns * product.steps * HN_STEP_BYTES;
        product.sums += columns;
        left -= columns;
    }
}

// Weights that are nearly equal all round the same way, so where there are many, their sum is
// taken.
static float correction_for(const attention *a, const int16_t *weights) {
    if (a->tokens <= FEW_TOKENS) {
        return 1;
    }
    int32_t sum = 0;
    for (size_t i = 0; i < a->tokens; i++) {
        sum += weights[i];
    }
    return INT16_MAX / (float)sum;
}

// Where there are too few queries, the scores of the others are whatever the scratch holds.
static void attend(const attention *a, const stage *s, size_t head, size_t first) {
    const size_t count = hn_least(HN_QUERIES, a->tokens - first);
    multiply(a->kernels, (hn_word_product){
                             .rows = s->rows + first * a->padded_depth,
                             .count = count,
                             .pitch = a->padded_depth,
                             .panel = s->keys,
                             .steps = hn_pieces(a->depth, 2),
                             .sums = s->scores,
                             .sums_pitch = a->padded_tokens,
                         });
    a->kernels->weigh(s->scores, a->tokens, s->score_factor, s->weights);
    multiply(a->kernels, (hn_word_product){
                             .rows = s->weights,
                             .count = count,
                             .pitch = a->padded_tokens,
                             .panel = s->values,
                             .steps = hn_pieces(a->tokens, 2),
                             .sums = s->results,
                             .sums_pitch = a->padded_depth,
                         });
    for (size_t r = 0; r < count; r++) {
        const float factor =
            s->result_factor * correction_for(a, s->weights + r * a->padded_tokens);
        a->kernels->scale(s->results + r * a->padded_depth, a->depth, factor,
                          a->out + ((first + r) * a->heads + head) * a->depth);
    }
}

static void run(void *context, hn_span items, hn_worker *worker) {
    const attention *a = context;
    const size_t items_a_head = hn_pieces(a->tokens, HN_QUERIES);
    stage *s = (stage *)(a->scratch + worker->index * a->share);
    for (size_t item = items.first; item < items.first + items.count; item++) {
        const size_t head = item / items_a_head;
        if (worker->memo != head + 1) {
            worker->memo = head + 1;
            prepare_head(a, s, head);
        }
        attend(a, s, head, item % items_a_head * HN_QUERIES);
    }
}

hunch_status hn_drive_attention(const hn_site *site) {
    const size_t *dims = site->node->shape.dims;
    attention a = {
        .kernels = site->method.kernels,
        .in = hn_site_input(site, 0).data,
        .out = site->out.data,
        .tokens = dims[0],
        .heads = dims[1],
        .depth = dims[2],
        .padded_tokens = hn_round_up(dims[0], site->method.kernels->lanes),
        .padded_depth = hn_round_up(dims[2], site->method.kernels->lanes),
        .scale = site->node->attributes.parameter,
    };
    a.share = stage_size(&a);
    HN_TRY(hn_site_scratch(site, site->threads * a.share, (void **)&a.scratch));
    const size_t items = a.heads * hn_pieces(a.tokens, HN_QUERIES);
    return hn_site_add_job(site, (hn_job){run, &a, .count = items, .grain = LEAST_ITEMS}, sizeof a);
}
