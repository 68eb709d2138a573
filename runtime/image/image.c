#include "runtime/image/image.h"

#include <stdlib.h>

#include "core/reserved.h"
#include "runtime/image/format.h"

hunch_status hn_image_check(const hunch_image *image, hunch_error *error) {
    if (!image || (image->pixels && image->data) ||
        (!image->pixels && !image->data && !image->path)) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "an image needs one of a path, data or pixels");
    }
    HN_TRY(image->pixels ? HN_CHECK_RESERVED(hunch_pixels, image->pixels, error) : HUNCH_OK);
    return HN_CHECK_RESERVED(hunch_image, image, error);
}

hunch_status hn_image_decode(hn_image_job *job, hunch_error *error) {
    const hunch_image *image = job->image;
    HN_TRY(hn_image_check(image, error));
    if (image->pixels) {
        return hn_within(hn_image_name(image), hn_pixels_decode(image->pixels, job, error), error);
    }
    if (image->data) {
        return hn_within(hn_image_name(image),
                         hn_decode_by_content(image->data, image->size, job, error), error);
    }
    hn_bytes file;
    HN_TRY(hn_file_read(image->path, HN_MAX_IMAGE_BYTES, &file, error));
    const hunch_status status = hn_decode_by_content(file.data, file.size, job, error);
    free(file.data);
    return hn_within(image->path, status, error);
}

static void put_red_first(hn_picture picture) {
    const size_t size = picture.sample_size;
    for (size_t y = 0; y < picture.height; y++) {
        for (size_t x = 0; x < picture.width; x++) {
            unsigned char *pixel = hn_picture_at(picture, x, y);
            const uint32_t blue = hn_sample_get(pixel, 0, size);
            hn_sample_set(pixel, 0, size, hn_sample_get(pixel, 2, size));
            hn_sample_set(pixel, 2, size, blue);
        }
    }
}

static hunch_status resize(hn_image_job *job, hunch_error *error) {
    const hn_picture window = job->picture;
    HN_TRY(hn_image_make_result(job, window, &job->picture, error));
    HN_TRY(hn_image_resize_part(&job->plan, window, job->picture, error));
    if (window.blue_first && job->picture.channels > 1) {
        put_red_first(job->picture);
    }
    job->resized = true;
    return HUNCH_OK;
}

hunch_status hn_image_resize(hn_image_job *job, hunch_error *error) {
    return job->resized ? HUNCH_OK
                        : hn_within(hn_image_name(job->image), resize(job, error), error);
}

// In the order of torchvision's ToTensor and Normalize, which gives the same bits.
static float normalised(uint32_t sample, uint32_t white, const hn_preprocessing *p, size_t c) {
    return ((float)sample / (float)white - p->mean[c]) / p->std[c];
}

void hn_image_normalise(const hn_image_job *job, float *tensor) {
    const hn_preprocessing *p = job->preprocessing;
    const hn_picture picture = job->picture;
    for (size_t c = 0; c < p->channels; c++) {
        float levels[UINT8_MAX + 1];
        for (uint32_t level = 0; level <= UINT8_MAX; level++) {
            levels[level] = normalised(level, UINT8_MAX, p, c);
        }
        const size_t source = c % picture.channels; // Grey serves for every channel.
        float *to = tensor + c;
        for (size_t y = 0; y < picture.height; y++) {
            const unsigned char *row = hn_picture_at(picture, 0, y);
            for (size_t x = 0; x < picture.width; x++) {
                const size_t i = x * picture.channels + source;
                to[(y * picture.width + x) * p->channels] =
                    picture.sample_size == 1
                        ? levels[row[i]]
                        : normalised(hn_sample_get(row, i, 2), UINT16_MAX, p, c);
            }
        }
    }
}

hunch_status hn_image_run(hn_image_job *job, float *tensor, hunch_error *error) {
    HN_TRY(hn_image_decode(job, error));
    HN_TRY(hn_image_resize(job, error));
    hn_image_normalise(job, tensor);
    return HUNCH_OK;
}

hunch_status hn_image_to_tensor(const hunch_image *image, const hn_preprocessing *preprocessing,
                                float *tensor, hunch_error *error) {
    hn_image_job job = {.image = image, .preprocessing = preprocessing};
    const hunch_status status = hn_image_run(&job, tensor, error);
    hn_arena_free(&job.arena);
    return status;
}
