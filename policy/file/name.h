// What records know a policy by: its settings, however its file spells them.
#ifndef HUNCH_POLICY_FILE_NAME_H
#define HUNCH_POLICY_FILE_NAME_H

#include "hunch/policy.h"

// Records hold this, so it must never change. A new setting may count only where it is set.
uint64_t hn_policy_hash_settings(const hunch_policy *policy);

// Names a policy that has just been read. `unset` is the hash of the default settings.
hunch_status hn_policy_give_name(hunch_policy *policy, uint64_t unset, hunch_error *error);

#endif
