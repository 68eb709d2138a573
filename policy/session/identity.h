// What names an image in a record. A session carries it, and nothing that it computes depends on
// it.
#ifndef HUNCH_POLICY_SESSION_IDENTITY_H
#define HUNCH_POLICY_SESSION_IDENTITY_H

#include "hunch/record.h"

// Sixteen hexadecimal digits, or "" for none.
typedef struct hn_checksum {
    char text[17];
} hn_checksum;

// How an image became the backbone's input. Records of Hunch 0.1 have 1, which cropped a region
// again and ignored Patient Orientation.
#define HN_FRAMING 2

// Of one view. All zero if its image has not been named.
typedef struct hn_identity {
    hn_checksum image, pixels;
    unsigned framing;
    hunch_region region;
    bool flip, force;
    char file[256]; // Its name without the folder, if the model keeps origins.
} hn_identity;

// Of a case that stands for a subject's whole stay before a camera.
typedef struct hn_visit {
    size_t frames; // 0 if the case is no visit.
    double seconds;
    char picture[32]; // The name of its best frame's copy.
} hn_visit;

#endif
