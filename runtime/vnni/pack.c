#include "runtime/vnni/tile.h"

// Each round interleaves the first half of the vectors with the second. Four make a transpose.
HN_INLINE void transpose(__m512i x[HN_LANES]) {
    const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    const __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(HN_LANES / 2));
    HN_UNROLL for (size_t round = 0; round < 4; round++) {
        __m512i mixed[HN_LANES];
        HN_UNROLL for (size_t i = 0; i < HN_LANES; i++) {
            mixed[i] =
                _mm512_permutex2var_epi32(x[i / 2], i % 2 ? high : low, x[i / 2 + HN_LANES / 2]);
        }
        HN_UNROLL for (size_t i = 0; i < HN_LANES; i++) {
            x[i] = mixed[i];
        }
    }
}

// One run of up to 16 columns, into every `vectors`th vector from `out`.
static void pack_run(const char *columns, size_t count, size_t stride, size_t bytes, size_t vectors,
                     __m512i *out) {
    for (size_t at = 0; at < bytes; at += HN_VECTOR_BYTES) {
        __m512i x[HN_LANES];
        HN_UNROLL for (size_t c = 0; c < HN_LANES; c++) {
            x[c] = c < count
                       ? _mm512_maskz_loadu_epi8(hn_first(bytes - at), columns + c * stride + at)
                       : _mm512_setzero_si512();
        }
        transpose(x);
        HN_UNROLL for (size_t step = 0; step < HN_LANES; step++) {
            if (at + step * HN_STEP_BYTES < bytes) {
                out[(at / HN_STEP_BYTES + step) * vectors] = x[step];
            }
        }
    }
}

void hn_pack_panel(const void *columns, size_t count, size_t stride, hn_runs runs, __m512i *panel) {
    const size_t vectors = hn_pieces(count, HN_LANES);
    const size_t steps = hn_pieces(runs.bytes, HN_STEP_BYTES);
    for (size_t v = 0; v < vectors; v++) {
        for (size_t run = 0; run < runs.count; run++) {
            pack_run((const char *)columns + v * HN_LANES * stride + run * runs.pitch,
                     count - v * HN_LANES, stride, runs.bytes, vectors,
                     panel + run * steps * vectors + v);
        }
    }
}
