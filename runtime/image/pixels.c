// Raw frames. A camera's is resized from where it lies.
#include "core/text/text.h"
#include "runtime/image/format.h"
#include "runtime/image/greyscale.h"

static const hn_picture layouts[] = {
    [HUNCH_PIXELS_RGB8] = {.x_step = 3, .channels = 3, .sample_size = 1},
    [HUNCH_PIXELS_BGR8] = {.x_step = 3, .channels = 3, .sample_size = 1, .blue_first = true},
    [HUNCH_PIXELS_RGBX8] = {.x_step = 4, .channels = 3, .sample_size = 1},
    [HUNCH_PIXELS_BGRX8] = {.x_step = 4, .channels = 3, .sample_size = 1, .blue_first = true},
    [HUNCH_PIXELS_GREY8] = {.x_step = 1, .channels = 1, .sample_size = 1},
    [HUNCH_PIXELS_GREY16] = {.x_step = 2, .channels = 1, .sample_size = 2},
};

hunch_status hn_pixels_view(const hunch_pixels *pixels, hn_picture *frame, hunch_error *error) {
    if (!pixels->data || (size_t)pixels->format >= HN_COUNT(layouts)) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "the pixels need data and a known format");
    }
    HN_TRY(hn_plan_check_size(pixels->width, pixels->height, error));
    *frame = layouts[pixels->format];
    const size_t row_size = pixels->width * (size_t)frame->x_step;
    const size_t stride = pixels->stride ? pixels->stride : row_size;
    if (stride < row_size || stride > PTRDIFF_MAX / pixels->height) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT,
                       "a stride of %zu bytes does not suit rows of %zu bytes", stride, row_size);
    }
    frame->data = (unsigned char *)pixels->data; // A job never writes to its window.
    frame->width = pixels->width;
    frame->height = pixels->height;
    frame->y_step = (ptrdiff_t)stride;
    return HUNCH_OK;
}

hunch_status hn_pixels_decode(const hunch_pixels *pixels, hn_image_job *job, hunch_error *error) {
    hn_picture frame;
    HN_TRY(hn_pixels_view(pixels, &frame, error));
    HN_TRY(
        hn_image_plan(job, (hn_image_header){.width = frame.width, .height = frame.height}, error));
    const hunch_detector d = pixels->detector;
    const bool windowed = d.window_center != 0 || d.window_width != 0;
    if (!d.bits && !d.inverted && !windowed) {
        job->picture = hn_picture_cut(frame, job->plan.window);
        return HUNCH_OK;
    }
    if (!d.bits || frame.channels != 1) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT,
                       "a detector's frame needs a grey format and its number of bits");
    }
    const hn_greyscale greyscale = {
        .bits = d.bits,
        .range_bits = d.bits,
        .unwindowed = job->preprocessing && job->preprocessing->unwindowed,
        .slope = 1,
        .window = {windowed ? HN_WINDOW_LINEAR : HN_WINDOW_NONE, d.window_center, d.window_width},
        .inverted = d.inverted};
    if (windowed && !hn_window_is_usable(greyscale.window)) {
        return hn_invalid(error,
                          "a window of centre %s and width %s shows nothing; it needs a width of "
                          "at least 1",
                          hn_format_number(d.window_center, 6).text,
                          hn_format_number(d.window_width, 6).text);
    }
    return hn_greyscale_apply(&greyscale, frame, job->plan.window, &job->arena, &job->picture,
                              error);
}
