// From an image to its subjects: the finder proposes boxes, and the backbone reads each.
#ifndef HUNCH_RUNTIME_FIND_SUBJECTS_H
#define HUNCH_RUNTIME_FIND_SUBJECTS_H

#include "runtime/engine.h"
#include "runtime/find/boxes.h"

// Runs the finder alone, on the whole image.
hunch_status hn_engine_propose(hunch_engine *engine, hunch_image image, hn_boxes *boxes,
                               hunch_error *error);

// As hunch_engine_find. Given `doubt`, a picture that has no subject, or is of the wrong kind,
// is noted there and taken as a whole.
hunch_status hn_engine_find(hunch_engine *engine, const hunch_image *image, size_t most,
                            hunch_subjects *subjects, hunch_error *doubt, hunch_error *error);

// Fails with HUNCH_ERROR_NO_SUBJECT, and says what was not found in the image.
hunch_status hn_no_subject(const hunch_model *model, const hunch_image *image, hunch_error *error);

#endif
