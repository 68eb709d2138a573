#include "runtime/find/subjects.h"

#include <stdlib.h>
#include <string.h>

#include "core/log.h"
#include "runtime/find/sight.h"
#include "runtime/image/limits.h"
#include "runtime/threads/job.h"

hunch_status hn_engine_propose(hunch_engine *engine, hunch_image image, hn_boxes *boxes,
                               hunch_error *error) {
    const hn_finder *finder = &engine->model->finder;
    image.region = (hunch_region){0};
    image.flip = false;
    hn_image_job job = {.image = &image, .preprocessing = &finder->preprocessing};
    const hunch_status status = hn_image_run(&job, hn_program_input(engine->finder), error);
    hn_arena_free(&job.arena);
    HN_TRY(status);
    HN_TRY(hn_program_run(engine->finder, (hn_observer){0}, error));
    *boxes = hn_boxes_choose(finder, hn_program_output(engine->finder), &job.plan,
                             hn_engine_extra(engine, HN_EXTRA_SUBJECT) != NULL);
    return HUNCH_OK;
}

// Runs the backbone on the image's region, and leaves the result as subject number `index`.
static hunch_status read_subject(hunch_engine *engine, const hunch_image *image, size_t index,
                                 hunch_error *doubt, hunch_error *error) {
    hunch_outputs outputs;
    HN_TRY(hn_engine_load(engine, (hn_image_job){.image = image}, doubt, error));
    HN_TRY(hn_engine_invoke(engine, &outputs, error));
    outputs.values = memcpy(engine->outputs + index * outputs.count, outputs.values,
                            outputs.count * sizeof *outputs.values);
    engine->subjects[index] = (hunch_subject){
        .region = image->region,
        .outputs = outputs,
        .patient = engine->patient,
        .origin = engine->origin,
    };
    hn_engine_sight(engine, index);
    return HUNCH_OK;
}

// The backbone sees a box at full size, so it has the last word on whether that holds a subject.
static hunch_status read_proposals(hunch_engine *engine, hunch_image image, size_t most,
                                   size_t *count, hunch_error *doubt, hunch_error *error) {
    hn_boxes boxes;
    HN_TRY(hn_engine_propose(engine, image, &boxes, error));
    const float *verdict = hn_engine_extra(engine, HN_EXTRA_SUBJECT);
    for (size_t i = 0; i < boxes.count && *count < most; i++) {
        image.region = boxes.regions[i];
        HN_TRY(read_subject(engine, &image, *count, doubt, error));
        *count += !verdict || *verdict >= 0;
    }
    return HUNCH_OK;
}

// A file is read once, since it may be a pipe, or be replaced by a camera's next frame.
static hunch_status search(hunch_engine *engine, hunch_image image, size_t most, size_t *count,
                           hunch_error *doubt, hunch_error *error) {
    hn_bytes file = {0};
    if (!image.data && !image.pixels) {
        HN_TRY(hn_file_read(image.path, HN_MAX_IMAGE_BYTES, &file, error));
        image.data = file.data;
        image.size = file.size;
    }
    hunch_status status = read_proposals(engine, image, most, count, doubt, error);
    if (status == HUNCH_OK && *count == 0 && (image.force || doubt)) {
        if (!image.force) {
            hn_no_subject(engine->model, &image, doubt);
        }
        status = read_subject(engine, &image, (*count)++, doubt, error);
    }
    free(file.data);
    return status;
}

// With no finder, the backbone's word on its subject is a word on the whole picture.
static hunch_status check_kind(const hunch_engine *engine, const hunch_image *image,
                               hunch_error *error) {
    const float *verdict = hn_engine_extra(engine, HN_EXTRA_SUBJECT);
    if (engine->finder || image->force || !verdict || *verdict >= 0) {
        return HUNCH_OK;
    }
    return hn_fail(
        error, HUNCH_ERROR_MISMATCH,
        "%s: the picture is not of the kind that \"%s\" is for: it shows something else, "
        "or is turned, inverted or badly cropped",
        hn_image_name(image), engine->model->name);
}

hunch_status hn_engine_find(hunch_engine *engine, const hunch_image *image, size_t most,
                            hunch_subjects *subjects, hunch_error *doubt, hunch_error *error) {
    HN_TRY(hn_image_check(image, error));
    if (most == 0) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "at least one subject must be asked for");
    }
    const hunch_region r = image->region;
    const bool given = !engine->finder || r.x || r.y || r.width || r.height;
    const double start = hn_seconds();
    size_t count = given;
    engine->cancelled = false;
    HN_TRY(given ? read_subject(engine, image, 0, doubt, error)
                 : search(engine, *image, most, &count, doubt, error));
    hn_log(HUNCH_LOG_DEBUG, "a run of \"%s\" took %.0f ms", engine->model->name,
           1e3 * (hn_seconds() - start));
    const hunch_status verdict = check_kind(engine, image, doubt ? doubt : error);
    HN_TRY(doubt ? HUNCH_OK : verdict);
    *subjects = (hunch_subjects){engine->subjects, count};
    return HUNCH_OK;
}

hunch_status hunch_engine_find(hunch_engine *engine, const hunch_image *image, size_t most,
                               hunch_subjects *subjects, hunch_error *error) {
    *subjects = (hunch_subjects){0};
    return hn_engine_find(engine, image, most, subjects, NULL, error);
}

hunch_status hn_no_subject(const hunch_model *model, const hunch_image *image, hunch_error *error) {
    return hn_fail(error, HUNCH_ERROR_NO_SUBJECT, "%s: no %s found", hn_image_name(image),
                   model->finder.finds);
}

hunch_status hunch_engine_run(hunch_engine *engine, const hunch_image *image,
                              hunch_outputs *outputs, hunch_error *error) {
    hunch_subjects subjects;
    HN_TRY(hunch_engine_find(engine, image, 1, &subjects, error));
    if (subjects.count == 0) {
        return hn_no_subject(engine->model, image, error);
    }
    *outputs = subjects.items[0].outputs;
    return HUNCH_OK;
}
