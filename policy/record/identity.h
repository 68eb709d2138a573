// The names and checksums in a record.
#ifndef HUNCH_POLICY_RECORD_IDENTITY_H
#define HUNCH_POLICY_RECORD_IDENTITY_H

#include "policy/session/identity.h"

// Checks a case's id or its author's name. Accepts NULL.
hunch_status hn_check_record_name(const char *name, const char *what, hunch_error *error);

static inline hunch_status hn_check_case_id(const char *id, hunch_error *error) {
    return hn_check_record_name(id, "the case id", error);
}

hunch_status hn_check_checksum(const char *checksum, hunch_error *error);

// Whether it names that file, or one with the same pixels. Either checksum may be "".
bool hn_identity_is_of(const hn_identity *identity, const char *checksum, const char *pixels);

// Of its settings. All zeros for the default policy.
hn_checksum hn_policy_checksum(const hunch_policy *policy);

// Whether a record was made under this policy, or under none if it is NULL.
bool hn_record_is_under(const hunch_record *record, const hunch_policy *policy);

#endif
