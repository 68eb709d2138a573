// What only the C interface reaches: tensors, raw frames and wrong calls. And damaged files, here
// so that they run under the sanitizers. tests/python/test_images.py compares with Pillow.
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>
#include <png.h>

#include "runtime/image/image.h"
#include "tests/c/support/data.h"

enum {
    WIDTH = 45,
    HEIGHT = 37,
    SIDE = 16,
    TENSOR = SIDE * SIDE * 3
};

static const hn_preprocessing usual = {.shorter_side = 18,
                                       .filter = HN_FILTER_BICUBIC,
                                       .height = SIDE,
                                       .width = SIDE,
                                       .channels = 3,
                                       .mean = {0.5F, 0.25F, 0},
                                       .std = {0.5F, 0.25F, 2}};

static void to_tensor(hunch_image image, hn_preprocessing preprocessing, float *tensor) {
    hunch_error error = {0};
    hn_image_to_tensor(&image, &preprocessing, tensor, &error);
    assert_string_equal(error.message, "");
}

static void a_tensor_is_normalised_and_padded_with_black(void **state) {
    (void)state;
    const unsigned char pixel[] = {255, 51, 102};
    const hunch_pixels frame = {.data = pixel, .width = 1, .height = 1};
    hn_preprocessing preprocessing = usual;
    preprocessing.shorter_side = 0;
    preprocessing.height = 1;
    preprocessing.width = 2;
    float tensor[6];
    to_tensor((hunch_image){.pixels = &frame}, preprocessing, tensor);
    const float expected[] = {1, -0.2F, 0.2F, -1, -1, 0};
    for (size_t i = 0; i < HN_COUNT(expected); i++) {
        assert_float_equal(tensor[i], expected[i], 1e-6);
    }
}

typedef struct layout {
    hunch_pixel_format format;
    size_t size;
    const char *bytes; // Which channel each holds.
} layout;

// Exactly as long as it must be, so that a sanitizer sees any read past the last pixel.
static hunch_pixels make_frame(layout l, size_t padding, bool grey) {
    const size_t stride = WIDTH * l.size + padding;
    unsigned char *data = malloc(stride * HEIGHT - padding);
    assert_non_null(data);
    for (size_t i = 0; i < (size_t)WIDTH * HEIGHT * l.size; i++) {
        const size_t pixel = i / l.size;
        const size_t channel = grey ? 1 : (size_t)l.bytes[i % l.size];
        data[i + pixel / WIDTH * padding] = (unsigned char)(pixel * pixel * channel >> 3);
    }
    return (hunch_pixels){data, l.format, WIDTH, HEIGHT, padding ? stride : 0, {0}, {0}};
}

static void every_raw_format_and_stride_gives_the_same_tensor(void **state) {
    (void)state;
    const layout layouts[] = {{HUNCH_PIXELS_RGB8, 3, "RGB"},
                              {HUNCH_PIXELS_BGR8, 3, "BGR"},
                              {HUNCH_PIXELS_RGBX8, 4, "RGBX"},
                              {HUNCH_PIXELS_BGRX8, 4, "BGRX"},
                              {HUNCH_PIXELS_GREY8, 1, "G"}};
    for (size_t i = 0; i < 4 * HN_COUNT(layouts); i++) {
        const layout l = layouts[i / 4];
        hn_preprocessing preprocessing = usual;
        preprocessing.channels = i & 1 ? 1 : 3;
        const hunch_pixels plain = make_frame(layouts[0], 0, l.size == 1);
        const hunch_pixels other = make_frame(l, i & 2 ? 7 : 0, l.size == 1);
        hunch_image image = {.pixels = &plain, .region = {5, 3, 40, 34}, .flip = true};
        float expected[TENSOR] = {0};
        float tensor[TENSOR] = {0};
        to_tensor(image, preprocessing, expected);
        image.pixels = &other;
        to_tensor(image, preprocessing, tensor);
        assert_memory_equal(tensor, expected, sizeof tensor);
        free((void *)plain.data);
        free((void *)other.data);
    }
}

static void sixteen_bits_reach_the_tensor(void **state) {
    (void)state;
    // Columns alternate between two levels that are one in 8 bits, and are halved to their mean.
    uint16_t samples[2 * SIDE * 2 * SIDE];
    for (size_t i = 0; i < HN_COUNT(samples); i++) {
        samples[i] = i % 2 ? 30000 : 30020;
    }
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = 2 * SIDE,
                     .height = 2 * SIDE,
                     .format = PNG_FORMAT_LINEAR_Y};
    unsigned char file[4096];
    png_alloc_size_t size = sizeof file;
    assert_true(png_image_write_to_memory(&png, file, &size, 0, samples, 0, NULL));
    hn_preprocessing preprocessing = usual;
    preprocessing.shorter_side = SIDE;
    preprocessing.filter = HN_FILTER_BOX;
    float tensor[TENSOR];
    to_tensor((hunch_image){.data = file, .size = size}, preprocessing, tensor);
    for (size_t i = 0; i < TENSOR; i++) {
        assert_int_equal(lroundf((tensor[i] * usual.std[i % 3] + usual.mean[i % 3]) * 65535),
                         30010);
    }
}

static void wrong_calls_are_refused(void **state) {
    (void)state;
    const unsigned char data[12] = {0};
    const hunch_pixels sound = {data, HUNCH_PIXELS_RGB8, 2, 2, 0, {0}, {0}};
    const hunch_image images[] = {
        {0},
        {.pixels = &sound, .data = data, .size = sizeof data},
        {.pixels = &(hunch_pixels){NULL, HUNCH_PIXELS_RGB8, 2, 2, 0, {0}, {0}}},
        {.pixels = &(hunch_pixels){data, HUNCH_PIXELS_GREY8 + 100, 2, 2, 0, {0}, {0}}},
        {.pixels = &(hunch_pixels){data, HUNCH_PIXELS_RGB8, 2, 2, 5, {0}, {0}}},
        {.pixels = &(hunch_pixels){data, HUNCH_PIXELS_RGB8, 2, 2, SIZE_MAX, {0}, {0}}},
        {.pixels = &(hunch_pixels){data, HUNCH_PIXELS_RGB8, 2, 2, 0, {.bits = 8}, {0}}},
        {.pixels = &(hunch_pixels){data, HUNCH_PIXELS_GREY16, 2, 2, 0, {.inverted = true}, {0}}},
        {.pixels = &(hunch_pixels){data, HUNCH_PIXELS_RGB8, 2, 2, 0, {0}, {[3] = 1}}},
        {.pixels = &sound, .reserved = {[3] = 1}},
        {.pixels = &sound, .region = {1, 0, 2, 2}},
        {.pixels = &sound, .region = {1, 1, 0, 0}},
        {.pixels = &sound, .region = {0, SIZE_MAX, 2, 2}},
    };
    float tensor[TENSOR];
    for (size_t i = 0; i < HN_COUNT(images); i++) {
        assert_int_equal(hn_image_to_tensor(&images[i], &usual, tensor, NULL),
                         HUNCH_ERROR_ARGUMENT);
    }
    assert_int_equal(hn_image_to_tensor(NULL, &usual, tensor, NULL), HUNCH_ERROR_ARGUMENT);
}

static void a_checksum_follows_the_pixels_and_their_meaning_only(void **state) {
    (void)state;
    const layout grey = {HUNCH_PIXELS_GREY8, 1, "G"};
    hunch_pixels frames[] = {make_frame(grey, 0, true), make_frame(grey, 7, true),
                             make_frame(grey, 0, false), make_frame(grey, 0, true)};
    frames[3].detector = (hunch_detector){.bits = 8, .inverted = true};
    char sums[HN_COUNT(frames)][17];
    for (size_t i = 0; i < HN_COUNT(frames); i++) {
        const hunch_image image = {.pixels = &frames[i], .flip = i == 1};
        assert_int_equal(hunch_image_checksum(&image, sums[i], NULL), HUNCH_OK);
        free((void *)frames[i].data);
    }
    assert_string_equal(sums[0], sums[1]);
    assert_string_not_equal(sums[0], sums[2]);
    assert_string_not_equal(sums[0], sums[3]);
    // XXH3's published value for no bytes.
    assert_int_equal(hunch_image_checksum(&(hunch_image){.data = ""}, sums[0], NULL), HUNCH_OK);
    assert_string_equal(sums[0], "2d06800538d394c2");
}

static void a_preview_fits_its_bounds_and_gives_the_full_size(void **state) {
    (void)state;
    const hunch_pixels frame = make_frame((layout){HUNCH_PIXELS_BGRX8, 4, "BGRX"}, 0, false);
    const hunch_image image = {.pixels = &frame, .region = {1, 2, 40, 20}};
    hunch_preview *preview = NULL;
    const hunch_preview_options bounds = {.max_width = 30, .max_height = 5};
    assert_int_equal(hunch_preview_create(&image, &bounds, &preview, NULL), HUNCH_OK);
    assert_int_equal(preview->pixels.format, HUNCH_PIXELS_RGB8);
    assert_true(preview->pixels.width == 10 && preview->pixels.height == 5);
    assert_true(preview->full_width == WIDTH && preview->full_height == HEIGHT);
    hunch_preview_free(preview);
    free((void *)frame.data);
}

static hunch_status decode_copy(const unsigned char *data, size_t size) {
    unsigned char *copy = malloc(size); // With nothing after it, for the sanitizers.
    assert_non_null(copy);
    float tensor[TENSOR];
    const hunch_image image = {.data = memcpy(copy, data, size), .size = size};
    const hunch_status status = hn_image_to_tensor(&image, &usual, tensor, NULL);
    free(copy);
    return status;
}

static const char *const small_files[] = {
    "images/jpeg/jpg-size-33x33.jpg", "images/jpeg/restarts.jpg", "images/jpeg/jpg-progressive.jpg",
    "images/png/basi6a16.png",        "images/png/tbbn3p08.png",  "images/exif/Landscape_6.jpg"};

static hn_bytes read_data(const char *name) {
    const test_path path = test_data_path(name);
    hn_bytes file;
    assert_int_equal(hn_file_read(path.text, HN_MIB, &file, NULL), HUNCH_OK);
    assert_int_equal(decode_copy(file.data, file.size), HUNCH_OK);
    return file;
}

static void a_file_cut_short_anywhere_is_refused(void **state) {
    (void)state;
    enum {
        END_MARKER = 2 // A JPEG is whole without it.
    };
    for (size_t i = 0; i < HN_COUNT(small_files); i++) {
        const hn_bytes file = read_data(small_files[i]);
        for (size_t cut = 1; cut < file.size - END_MARKER; cut += 1 + file.size / 500) {
            assert_int_equal(decode_copy(file.data, cut), HUNCH_ERROR_INVALID);
            assert_int_equal(decode_copy(file.data, file.size - END_MARKER - cut),
                             HUNCH_ERROR_INVALID);
        }
        free(file.data);
    }
}

static void a_flipped_bit_is_survived_and_often_noticed(void **state) {
    (void)state;
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i + 1 < HN_COUNT(small_files); i++) {
        const hn_bytes file = read_data(small_files[i]);
        size_t refused = 0;
        for (size_t flip = 0; flip < 200; flip++) {
            const size_t bit = (size_t)nrand48(seed) % (8 * file.size);
            file.data[bit / 8] ^= 1U << bit % 8;
            refused += decode_copy(file.data, file.size) != HUNCH_OK;
            file.data[bit / 8] ^= 1U << bit % 8;
        }
        assert_true(refused > (strstr(small_files[i], ".png") ? 180 : 0)); // JPEG has no checksum.
        free(file.data);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tensor_is_normalised_and_padded_with_black),
        cmocka_unit_test(every_raw_format_and_stride_gives_the_same_tensor),
        cmocka_unit_test(sixteen_bits_reach_the_tensor),
        cmocka_unit_test(wrong_calls_are_refused),
        cmocka_unit_test(a_checksum_follows_the_pixels_and_their_meaning_only),
        cmocka_unit_test(a_preview_fits_its_bounds_and_gives_the_full_size),
        cmocka_unit_test(a_file_cut_short_anywhere_is_refused),
        cmocka_unit_test(a_flipped_bit_is_survived_and_often_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
