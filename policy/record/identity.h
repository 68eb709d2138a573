// What names a case in its record. A session carries it, and nothing that it computes depends on
// it.
#ifndef HUNCH_POLICY_RECORD_IDENTITY_H
#define HUNCH_POLICY_RECORD_IDENTITY_H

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

// Checks a case's id or its author's name. Accepts NULL.
hunch_status hn_check_record_name(const char *name, const char *what, hunch_error *error);

static inline hunch_status hn_check_case_id(const char *id, hunch_error *error) {
    return hn_check_record_name(id, "the case id", error);
}

hunch_status hn_check_checksum(const char *checksum, hunch_error *error);

// Of its settings. All zeros for the default policy.
hn_checksum hn_policy_checksum(const hunch_policy *policy);

// Whether a record was made under this policy, or under none if it is NULL.
bool hn_record_is_under(const hunch_record *record, const hunch_policy *policy);

#endif
