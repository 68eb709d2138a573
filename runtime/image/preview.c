// The pipeline's picture, in 8 bits for display.
#include <stdlib.h>

#include "core/reserved.h"
#include "runtime/image/image.h"

static void narrow(hn_picture from, unsigned char *to) {
    const size_t samples = from.width * from.channels;
    for (size_t y = 0; y < from.height; y++, to += samples) {
        const unsigned char *row = hn_picture_at(from, 0, y);
        if (from.sample_size == 1) {
            memcpy(to, row, samples);
            continue;
        }
        for (size_t i = 0; i < samples; i++) {
            to[i] = (unsigned char)((hn_sample_get(row, i, 2) + 128) / 257);
        }
    }
}

static hunch_status make_preview(hn_image_job *job, hunch_preview **preview, hunch_error *error) {
    HN_TRY(hn_image_decode(job, error));
    HN_TRY(hn_image_resize(job, error));
    const hn_picture picture = job->picture;
    const size_t stride = picture.width * picture.channels;
    hunch_preview *made = malloc(sizeof *made + picture.height * stride);
    if (!made) {
        return hn_out_of_memory(error);
    }
    unsigned char *data = (unsigned char *)(made + 1);
    narrow(picture, data);
    *made = (hunch_preview){
        .pixels = {.data = data,
                   .format = picture.channels == 1 ? HUNCH_PIXELS_GREY8 : HUNCH_PIXELS_RGB8,
                   .width = picture.width,
                   .height = picture.height,
                   .stride = stride},
        .full_width = job->plan.upright.width,
        .full_height = job->plan.upright.height};
    *preview = made;
    return HUNCH_OK;
}

hunch_status hunch_preview_create(const hunch_image *image, const hunch_preview_options *options,
                                  hunch_preview **preview, hunch_error *error) {
    *preview = NULL;
    HN_TRY(hn_image_check(image, error));
    const hunch_preview_options o = options ? *options : (hunch_preview_options){0};
    HN_TRY(HN_CHECK_RESERVED(hunch_preview_options, &o, error));
    if (o.model && !hunch_model_has_backbone(o.model)) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT,
                       "model \"%s\" is head-only, so it takes no image", o.model->name);
    }
    if (o.model && (o.max_width || o.max_height)) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "a preview takes a model or bounds, not both");
    }
    hunch_image forced = *image;
    forced.force = true;
    hn_image_job job = {.image = &forced,
                        .preprocessing = o.model ? &o.model->preprocessing : NULL,
                        .bounds = {o.max_width, o.max_height}};
    const hunch_status status = make_preview(&job, preview, error);
    hn_arena_free(&job.arena);
    return status;
}

void hunch_preview_free(hunch_preview *preview) {
    free(preview);
}
