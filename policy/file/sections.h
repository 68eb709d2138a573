// The longer sections of a policy file.
#ifndef HUNCH_POLICY_FILE_SECTIONS_H
#define HUNCH_POLICY_FILE_SECTIONS_H

#include "policy/session/policy.h"

// `threshold`, `refer` and `stages`.
hunch_status hn_threshold_read(const hn_yaml *root, hunch_policy *policy, hunch_error *error);
void hn_threshold_write(const hunch_policy *policy, hn_yaml_writer *w);

hunch_status hn_labels_read(const hn_yaml *node, hunch_policy *policy, hunch_error *error);
void hn_labels_write(const hunch_policy *policy, hn_yaml_writer *w);

#endif
