// A subject: one thing in an image that a model can name, such as a bird at a feeder.
#ifndef HUNCH_SUBJECT_H
#define HUNCH_SUBJECT_H

#include "hunch/image.h"

// The most that an engine finds in one image.
#define HUNCH_MAX_SUBJECTS 16

// The most images that one case has.
#define HUNCH_MAX_VIEWS 16

// A part whose `visible` is below this is not seen, and its concepts describe nothing.
#define HUNCH_SEEN 0.5

// What a model saw of the part that a question is about.
typedef struct hunch_sighting {
    double visible; // The chance that it can be seen.
    double x, y;    // Where, in pixels of the upright image. For a hidden part this is a guess.
} hunch_sighting;

// Where each question's finding was seen, if it is there at all. A grid lies over part of the
// image.
typedef struct hunch_maps {
    const float *values; // [questions][rows][columns] From 0 up to 1, which is each map's peak.
    size_t rows, columns;
    double x, y, width, height; // The grid's, in pixels of the upright image.
} hunch_maps;

// When and where a picture was taken. All zero if neither is known.
typedef struct hunch_origin {
    char time[32]; // By the local clock: "2026-03-14T09:26:53", and then "+01:00" if that is known.
    bool placed;
    double latitude, longitude; // In degrees north and east.
} hunch_origin;

typedef struct hunch_subject {
    // Its box. As an image's `region`, this gives the same subject again. All zero if the model
    // took the image as a whole.
    hunch_region region;
    hunch_outputs outputs;
    // One for each question, or NULL unless hunch_model_sees_parts.
    const hunch_sighting *sightings;
    // NULL unless hunch_model_has_maps. A session keeps only their peaks, as the sightings.
    const hunch_maps *maps;
    // A hash of a DICOM file's Patient ID, or 0. It keeps two patients out of one case, and is in
    // no record.
    uint64_t patient;
    // From the picture's EXIF data, or your own clock and receiver. It counts only for a model
    // whose manifest has `keep_origin`. The place then takes that of the policy.
    hunch_origin origin;
    uint64_t reserved[4]; // Must be zero.
} hunch_subject;

// The most prominent first.
typedef struct hunch_subjects {
    const hunch_subject *items;
    size_t count;
} hunch_subjects;

#endif
