// What records know a policy by: its settings, however its file spells them.
#ifndef HUNCH_POLICY_POLICY_NAME_H
#define HUNCH_POLICY_POLICY_NAME_H

#include "hunch/policy.h"

// All zero for the default policy.
typedef struct hn_policy_name {
    uint64_t settings;
    // Records of Hunch 0.1 hold a checksum of the files. This is it for the bytes as they are, and
    // for the text without the carriage returns and byte-order mark that an editor may have added.
    uint64_t files[2];
} hn_policy_name;

// Records hold this, so it must never change. A new setting may count only where it is set.
uint64_t hn_policy_hash_settings(const hunch_policy *policy);

// Names a policy that has just been read. `unset` is the hash of the default settings.
hunch_status hn_policy_give_name(hunch_policy *policy, uint64_t unset, hunch_error *error);

#endif
