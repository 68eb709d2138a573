// From decoded pixels to the picture that a plan asks for, whole or a band at a time.
#include "runtime/image/format.h"

hunch_status hn_image_make_result(hn_image_job *job, hn_picture window, hn_picture *result,
                                  hunch_error *error) {
    const bool grey = job->preprocessing && job->preprocessing->channels == 1;
    *result = (hn_picture){.width = job->plan.width,
                           .height = job->plan.height,
                           .channels = grey ? 1 : window.channels,
                           .sample_size = window.sample_size};
    return hn_picture_alloc(result, &job->arena, error);
}

hunch_status hn_image_resize_part(const hn_plan *plan, hn_picture stored, hn_picture result,
                                  hunch_error *error) {
    hn_arena scratch = {0};
    hunch_status status = result.channels < stored.channels
                              ? hn_picture_make_grey(&stored, &scratch, error)
                              : HUNCH_OK;
    if (status == HUNCH_OK) {
        const hn_picture upright =
            hn_picture_mirror(plan->transposed ? hn_picture_transpose(stored) : stored,
                              plan->mirror_x, plan->mirror_y);
        status =
            hn_resize(upright, &plan->x, &plan->y, hn_picture_cut(result, plan->placed), error);
    }
    hn_arena_free(&scratch);
    return status;
}
