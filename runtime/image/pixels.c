// Raw frames, which are resized from where they lie.
#include "runtime/image/format.h"

static const hn_picture layouts[] = {
    [HUNCH_PIXELS_RGB8] = {.x_step = 3, .channels = 3, .sample_size = 1},
    [HUNCH_PIXELS_BGR8] = {.x_step = 3, .channels = 3, .sample_size = 1, .blue_first = true},
    [HUNCH_PIXELS_RGBX8] = {.x_step = 4, .channels = 3, .sample_size = 1},
    [HUNCH_PIXELS_BGRX8] = {.x_step = 4, .channels = 3, .sample_size = 1, .blue_first = true},
    [HUNCH_PIXELS_GREY8] = {.x_step = 1, .channels = 1, .sample_size = 1},
};

hunch_status hn_pixels_view(const hunch_pixels *pixels, hn_image_job *job, hunch_error *error) {
    if (!pixels->data || (size_t)pixels->format >= HN_COUNT(layouts)) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "the pixels need data and a known format");
    }
    HN_TRY(hn_image_plan(job, (hn_image_header){.width = pixels->width, .height = pixels->height},
                         error));
    hn_picture frame = layouts[pixels->format];
    const size_t row_size = pixels->width * (size_t)frame.x_step;
    const size_t stride = pixels->stride ? pixels->stride : row_size;
    if (stride < row_size || stride > PTRDIFF_MAX / pixels->height) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT,
                       "a stride of %zu bytes does not suit rows of %zu bytes", stride, row_size);
    }
    frame.data = (unsigned char *)pixels->data; // A job never writes to its window.
    frame.y_step = (ptrdiff_t)stride;
    job->picture = hn_picture_cut(frame, job->plan.window);
    return HUNCH_OK;
}
