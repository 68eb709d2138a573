// The vectorised kernel against its plain twin, on seeded random shapes.
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "runtime/image/resize.h"

typedef struct trial {
    unsigned short seed[3];
    hn_arena arena;
} trial;

static size_t up_to(trial *t, size_t most) {
    return 1 + (size_t)nrand48(t->seed) % most;
}

static hn_picture blank(trial *t, hn_picture like, size_t width, size_t height) {
    like.width = width;
    like.height = height;
    assert_int_equal(hn_picture_alloc(&like, &t->arena, NULL), HUNCH_OK);
    return like;
}

static uint32_t sample(hn_picture picture, size_t x, size_t y, size_t c) {
    return hn_sample_get(hn_picture_at(picture, x, y), c, picture.sample_size);
}

// Half of the samples are black or white, so that the filters overshoot.
static hn_picture noise(trial *t, size_t sample_size, size_t width, size_t height) {
    const hn_picture like = {.channels = up_to(t, 2) == 1 ? 1 : 3, .sample_size = sample_size};
    const hn_picture picture = blank(t, like, width, height);
    const double white = hn_sample_white(sample_size);
    for (size_t y = 0; y < height; y++) {
        for (size_t i = 0; i < width * picture.channels; i++) {
            const double level = fmin(fmax(2 * erand48(t->seed) - 0.5, 0), 1) * white;
            hn_sample_set(hn_picture_at(picture, 0, y), i, sample_size, (uint32_t)level);
        }
    }
    return picture;
}

static hn_axis random_axis(trial *t, hn_filter filter) {
    const size_t length = up_to(t, 100);
    const size_t resized = up_to(t, 8) == 1 ? length : up_to(t, 100);
    const size_t kept = up_to(t, resized);
    const hn_scaling scaling = {.filter = filter,
                                .length = length,
                                .extent = (double)length,
                                .reduction = 1,
                                .resized = resized,
                                .kept = {up_to(t, resized - kept + 1) - 1, kept}};
    hn_axis axis;
    assert_int_equal(hn_axis_prepare(&scaling, &t->arena, &axis, NULL), HUNCH_OK);
    assert_true(axis.source.first + axis.source.count <= length);
    return axis;
}

static hn_picture plain_resize_y(trial *t, hn_picture from, const hn_axis *axis) {
    if (!axis->taps) {
        return from;
    }
    const hn_picture to = blank(t, from, from.width, axis->count);
    for (size_t y = 0; y < to.height; y++) {
        const hn_taps taps = axis->taps[y];
        assert_true(taps.source.first + taps.source.count <= from.height);
        for (size_t i = 0; i < to.width * to.channels; i++) {
            double sum = 0.5;
            for (size_t tap = 0; tap < taps.source.count; tap++) {
                sum += sample(from, i / to.channels, taps.source.first + tap, i % to.channels) *
                       ldexp(taps.weights[tap], -HN_WEIGHT_BITS);
            }
            hn_sample_set(hn_picture_at(to, 0, y), i, to.sample_size,
                          (uint32_t)fmin(fmax(sum, 0), hn_sample_white(to.sample_size)));
        }
    }
    return to;
}

static void assert_alike(hn_picture a, hn_picture b, long tolerance) {
    for (size_t y = 0; y < a.height; y++) {
        for (size_t x = 0; x < a.width; x++) {
            for (size_t c = 0; c < a.channels; c++) {
                assert_true(labs((long)sample(a, x, y, c) - (long)sample(b, x, y, c)) <= tolerance);
            }
        }
    }
}

static void check_resize(size_t sample_size, long tolerance) {
    for (unsigned short seed = 0; seed < 300; seed++) {
        trial t = {.seed = {1, seed, seed}};
        const hn_axis x = random_axis(&t, seed % HN_FILTER_COUNT);
        const hn_axis y = random_axis(&t, seed % HN_FILTER_COUNT);
        hn_picture from =
            seed & 1 ? noise(&t, sample_size, x.source.count, y.source.count)
                     : hn_picture_transpose(noise(&t, sample_size, y.source.count, x.source.count));
        from = hn_picture_mirror(from, seed & 2, seed & 4);
        const hn_picture to = blank(&t, from, x.count, y.count);
        assert_int_equal(hn_resize(from, &x, &y, to, NULL), HUNCH_OK);

        const hn_picture halfway =
            hn_picture_transpose(plain_resize_y(&t, hn_picture_transpose(from), &x));
        assert_alike(to, plain_resize_y(&t, halfway, &y), tolerance);
        hn_arena_free(&t.arena);
    }
}

static void eight_bits_match_the_plain_resize_exactly(void **state) {
    (void)state;
    check_resize(1, 0);
}

static void sixteen_bits_match_the_plain_resize_to_a_rounding_a_pass(void **state) {
    (void)state;
    check_resize(2, 2);
}

static void every_processor_gives_the_same_bits(void **state) {
    (void)state;
    for (unsigned short seed = 0; seed < 200; seed++) {
        trial t = {.seed = {2, seed, seed}};
        const hn_axis y = random_axis(&t, seed % HN_FILTER_COUNT);
        const hn_picture from = noise(&t, 1 + seed % 2, up_to(&t, 100), y.source.count);
        const hn_picture chosen = blank(&t, from, from.width, y.count);
        const hn_picture baseline = blank(&t, from, from.width, y.count);
        if (y.taps) {
            hn_blend_rows(from, y.taps, chosen);
            hn_blend_rows_baseline(from, y.taps, baseline);
            assert_alike(chosen, baseline, 0);
        }
        hn_arena_free(&t.arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eight_bits_match_the_plain_resize_exactly),
        cmocka_unit_test(sixteen_bits_match_the_plain_resize_to_a_rounding_a_pass),
        cmocka_unit_test(every_processor_gives_the_same_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
