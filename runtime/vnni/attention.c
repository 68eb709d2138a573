// Attention in 16-bit integers, a head at a time and a tile of queries at a time, so that the
// scores never leave the cache.
#include "runtime/vnni/tile.h"
#include "runtime/vnni/vnni.h"

enum {
    ROWS = 6,
};

typedef struct attention {
    const float *in; // [tokens][3][heads][depth]
    float *out;      // [tokens][heads][depth]
    size_t tokens, heads, depth;
    size_t token_vectors, depth_vectors;
    float scale;
    char *workspaces;
    size_t threads;
} attention;

// One thread's memory. Each part has whole vectors for a row.
typedef struct workspace {
    __m512i *keys, *values; // Panels.
    int16_t *words;         // The keys before they are packed, and then the queries.
    float *scores;          // [ROWS][tokens]
    int16_t *weights;       // [ROWS][tokens]
    float *results;         // [ROWS][depth]
} workspace;

static workspace workspace_at(const attention *a, char *start) {
    const size_t matrix = a->token_vectors * a->depth_vectors * HN_LANES / 2; // In vectors.
    __m512i *keys = (__m512i *)start;
    __m512i *scores = keys + 3 * matrix;
    __m512i *results = scores + (size_t)2 * ROWS * a->token_vectors;
    return (workspace){
        .keys = keys,
        .values = keys + matrix,
        .words = (int16_t *)(keys + 2 * matrix),
        .scores = (float *)scores,
        .weights = (int16_t *)(scores + ROWS * a->token_vectors),
        .results = (float *)results,
    };
}

// One vector of a token's query, key or value. `x` is that of the first token.
HN_INLINE __m512 load(const attention *a, const float *x, size_t token, size_t vector) {
    return _mm512_maskz_loadu_ps((__mmask16)hn_first(a->depth - vector * HN_LANES),
                                 x + token * 3 * a->heads * a->depth + vector * HN_LANES);
}

// The factor that takes the largest magnitude in a head's queries, keys or values to `limit`.
static float factor_for(const attention *a, const float *x, float limit) {
    __m512 peak = _mm512_set1_ps(0x1p-40F);
    for (size_t token = 0; token < a->tokens; token++) {
        __m512 own = _mm512_setzero_ps();
        for (size_t v = 0; v < a->depth_vectors; v++) {
            own = _mm512_max_ps(own, _mm512_abs_ps(load(a, x, token, v)));
        }
        peak = _mm512_max_ps(peak, own);
    }
    return limit / _mm512_reduce_max_ps(peak);
}

HN_INLINE __m512i to_steps(__m512 x, float factor) {
    return _mm512_cvtps_epi32(_mm512_mul_ps(x, _mm512_set1_ps(factor)));
}

// Queries and keys are held to where their dot product fits in 32 bits. Returns the factor.
static float to_words(const attention *a, const float *x, int16_t *words) {
    const float factor = factor_for(a, x, fminf(sqrtf(0x1p31F / (float)a->depth) - 1, INT16_MAX));
    for (size_t token = 0; token < a->tokens; token++) {
        for (size_t v = 0; v < a->depth_vectors; v++, words += HN_LANES) {
            _mm256_store_si256((__m256i *)words,
                               _mm512_cvtsepi32_epi16(to_steps(load(a, x, token, v), factor)));
        }
    }
    return factor;
}

// A step of a panel of values holds two tokens. Returns the factor.
static float pack_values(const attention *a, const float *x, __m512i *panels) {
    const float factor = factor_for(a, x, INT16_MAX);
    for (size_t first = 0; first < a->depth_vectors; first += HN_BLOCK) {
        const size_t end = hn_least(first + HN_BLOCK, a->depth_vectors);
        for (size_t token = 0; token < a->tokens; token += 2) {
            const size_t next = hn_least(token + 1, a->tokens - 1); // An odd one has no weight.
            for (size_t v = first; v < end; v++) {
                const __m512i high = _mm512_slli_epi32(to_steps(load(a, x, next, v), factor), 16);
                *panels++ = _mm512_mask_blend_epi16(0xAAAAAAAA,
                                                    to_steps(load(a, x, token, v), factor), high);
            }
        }
    }
    return factor;
}

HN_INLINE void multiply_panel(const hn_tile *tile, float *out, size_t stride, size_t vectors) {
    __m512i sums[ROWS][HN_BLOCK];
    HN_UNROLL for (size_t i = 0; i < ROWS * vectors; i++) {
        sums[i / vectors][i % vectors] = _mm512_setzero_si512();
    }
    hn_tile_multiply(tile, (hn_tile_shape){ROWS, vectors, true}, sums);
    HN_UNROLL for (size_t i = 0; i < ROWS * vectors; i++) {
        _mm512_store_ps(out + i / vectors * stride + i % vectors * HN_LANES,
                        _mm512_cvtepi32_ps(sums[i / vectors][i % vectors]));
    }
}

// A tile's rows times `vectors` of columns, in consecutive panels, into [ROWS][vectors].
static void multiply(hn_tile tile, size_t vectors, float *out) {
    for (size_t first = 0; first < vectors; first += HN_BLOCK) {
        const size_t count = hn_least(vectors - first, HN_BLOCK);
        tile.ahead = tile.panel;
        HN_WITH_VECTORS(count, multiply_panel, &tile, out + first * HN_LANES, vectors * HN_LANES);
        tile.panel += count * hn_steps_of(tile.runs);
    }
}

// 2 to the power x, within 8e-5 of its size: a minimax cubic on the fraction.
HN_INLINE __m512 power_of_two(__m512 x) {
    const __m512 fraction = _mm512_reduce_ps(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
    __m512 y = _mm512_fmadd_ps(fraction, _mm512_set1_ps(0.07790728F), _mm512_set1_ps(0.22623387F));
    y = _mm512_fmadd_ps(fraction, y, _mm512_set1_ps(0.69577640F));
    y = _mm512_fmadd_ps(fraction, y, _mm512_set1_ps(0.99992794F));
    return _mm512_scalef_ps(y, x);
}

// The softmax of each row's scores, in base 2 and times `factor`, as weights that sum to INT16_MAX.
static void weigh(const attention *a, const workspace *w, float factor) {
    const size_t stride = a->token_vectors * HN_LANES;
    __m512 peaks[ROWS];
    __m512 sums[ROWS];
    HN_UNROLL for (size_t r = 0; r < ROWS; r++) {
        peaks[r] = _mm512_set1_ps(-INFINITY);
        sums[r] = _mm512_setzero_ps();
    }
    for (size_t at = 0; at < stride; at += HN_LANES) {
        const __mmask16 present = (__mmask16)hn_first(a->tokens - at);
        HN_UNROLL for (size_t r = 0; r < ROWS; r++) {
            peaks[r] = _mm512_mask_max_ps(peaks[r], present, peaks[r],
                                          _mm512_load_ps(w->scores + r * stride + at));
        }
    }
    HN_UNROLL for (size_t r = 0; r < ROWS; r++) {
        peaks[r] = _mm512_set1_ps(_mm512_reduce_max_ps(peaks[r]));
    }
    for (size_t at = 0; at < stride; at += HN_LANES) {
        const __mmask16 present = (__mmask16)hn_first(a->tokens - at);
        HN_UNROLL for (size_t r = 0; r < ROWS; r++) {
            float *scores = w->scores + r * stride + at;
            const __m512 below = _mm512_sub_ps(_mm512_load_ps(scores), peaks[r]);
            const __m512 power = _mm512_maskz_mov_ps(
                present, power_of_two(_mm512_mul_ps(below, _mm512_set1_ps(factor))));
            _mm512_store_ps(scores, power);
            sums[r] = _mm512_add_ps(sums[r], power);
        }
    }
    HN_UNROLL for (size_t r = 0; r < ROWS; r++) {
        const float share = INT16_MAX / _mm512_reduce_add_ps(sums[r]);
        for (size_t at = r * stride; at < (r + 1) * stride; at += HN_LANES) {
            const __m512i steps = to_steps(_mm512_load_ps(w->scores + at), share);
            _mm256_store_si256((__m256i *)(w->weights + at), _mm512_cvtepi32_epi16(steps));
        }
    }
}

static void store_results(const attention *a, const float *results, float factor, float *out) {
    for (size_t at = 0; at < a->depth; at += HN_LANES) {
        _mm512_mask_storeu_ps(out + at, (__mmask16)hn_first(a->depth - at),
                              _mm512_mul_ps(_mm512_load_ps(results + at), _mm512_set1_ps(factor)));
    }
}

static void attend(const attention *a, const workspace *w, size_t head) {
    const size_t width = a->heads * a->depth;
    const size_t depth = a->depth_vectors * HN_LANES;
    const size_t panel = (size_t)HN_BLOCK * HN_LANES;
    const float *x = a->in + head * a->depth;
    hn_tile queries = {.runs = {1, a->depth * sizeof(int16_t), 1}, .panel = w->keys};
    hn_tile weights = {.runs = {1, a->tokens * sizeof(int16_t), 1}, .panel = w->values};
    const float key_factor = to_words(a, x + width, w->words);
    for (size_t first = 0; first < a->tokens; first += panel) {
        hn_pack_panel(w->words + first * depth, hn_least(a->tokens - first, panel),
                      depth * sizeof(int16_t), queries.runs,
                      w->keys + first / HN_LANES * hn_steps_of(queries.runs));
    }
    const float score_factor = a->scale * (float)M_LOG2E / key_factor / to_words(a, x, w->words);
    const float result_factor = 1 / (pack_values(a, x + 2 * width, w->values) * INT16_MAX);
    for (size_t first = 0; first < a->tokens; first += ROWS) {
        for (size_t r = 0; r < ROWS; r++) {
            queries.rows[r] = (uint8_t *)(w->words + hn_least(first + r, a->tokens - 1) * depth);
            weights.rows[r] = (uint8_t *)(w->weights + r * a->token_vectors * HN_LANES);
        }
        multiply(queries, a->token_vectors, w->scores);
        weigh(a, w, score_factor);
        multiply(weights, a->depth_vectors, w->results);
        for (size_t r = 0; r < hn_least(ROWS, a->tokens - first); r++) {
            store_results(a, w->results + r * depth, result_factor,
                          a->out + (first + r) * width + head * a->depth);
        }
    }
}

static size_t workspace_size(const attention *a) {
    const size_t matrices = 3 * a->token_vectors * a->depth_vectors * HN_LANES / 2;
    return (matrices + ROWS * (2 * a->token_vectors + a->depth_vectors)) * HN_VECTOR_BYTES;
}

static void run_share(void *context, size_t share, size_t one) {
    (void)one;
    const attention a = *(const attention *)context;
    const workspace w = workspace_at(&a, a.workspaces + share * workspace_size(&a));
    for (size_t head = share; head < a.heads; head += a.threads) {
        attend(&a, &w, head);
    }
}

hunch_status hn_vnni_attention(const hn_site *site) {
    const size_t *dims = site->node->shape.dims;
    attention a = {
        .in = hn_site_input(site, 0).data,
        .out = site->out.data,
        .tokens = dims[0],
        .heads = dims[1],
        .depth = dims[2],
        .token_vectors = hn_pieces(dims[0], HN_LANES),
        .depth_vectors = hn_pieces(dims[2], HN_LANES),
        .scale = site->node->attributes.parameter,
        .threads = hn_least(pthreadpool_get_threads_count(site->pool), dims[1]),
    };
    HN_TRY(hn_site_scratch(site, a.threads * workspace_size(&a), (void **)&a.workspaces));
    return hn_site_add_job(site, (hn_job){run_share, &a, sizeof a, a.threads, 1});
}
