// What names a case in its record. A session carries it, and nothing that it computes depends on
// it.
#ifndef HUNCH_POLICY_RECORD_IDENTITY_H
#define HUNCH_POLICY_RECORD_IDENTITY_H

#include "hunch/record.h"

// Sixteen hexadecimal digits, or "" for none.
typedef struct hn_checksum {
    char text[17];
} hn_checksum;

typedef struct hn_identity {
    char case_id[HUNCH_MAX_CASE_ID + 1];
    hn_checksum image;
    hunch_region region;
    bool flip, force;
} hn_identity;

// Accepts NULL.
hunch_status hn_check_case_id(const char *id, hunch_error *error);

hunch_status hn_check_checksum(const char *checksum, hunch_error *error);

// All zeros for the default policy, which has no file.
hn_checksum hn_policy_checksum(const hunch_policy *policy);

// Whether a record was made under this policy, or under none if it is NULL.
bool hn_record_is_under(const hunch_record *record, const hunch_policy *policy);

#endif
