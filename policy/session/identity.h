// What names a case in its record. A session carries it, and nothing that it computes depends on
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

typedef struct hn_identity {
    char case_id[HUNCH_MAX_CASE_ID + 1];
    hn_checksum image, pixels;
    unsigned framing;
    hunch_region region;
    bool flip, force;
} hn_identity;

#endif
