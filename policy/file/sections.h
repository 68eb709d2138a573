// The longer sections of a policy file.
#ifndef HUNCH_POLICY_FILE_SECTIONS_H
#define HUNCH_POLICY_FILE_SECTIONS_H

#include "policy/session/policy.h"

// `never_ask`, `always_ask`, `critical` and `findings`. It needs the budget and the costs.
hunch_status hn_standings_read(const hn_yaml *root, hunch_policy *policy, hn_arena *scratch,
                               hunch_error *error);
void hn_standings_write(const hunch_policy *policy, hn_yaml_writer *w);

// `threshold`, `refer`, `stages` and `decisions`.
hunch_status hn_threshold_read(const hn_yaml *root, hunch_policy *policy, hunch_error *error);
void hn_threshold_write(const hunch_policy *policy, hn_yaml_writer *w);

hunch_status hn_labels_read(const hn_yaml *node, hunch_policy *policy, hunch_error *error);
void hn_labels_write(const hunch_policy *policy, hn_yaml_writer *w);

// Sets to 1 the weight of each label that a line of the node's text names.
hunch_status hn_checklist_read(const hn_yaml *node, const hunch_model *model, double *weights,
                               hunch_error *error);

// Whether a name that is no label belongs on such a list: one that the model has yet to be taught,
// or no one species, such as "gull sp.".
bool hn_checklist_allows(const hunch_model *model, const char *name);

hunch_status hn_place_read(const hn_yaml *node, hunch_policy *policy, hunch_error *error);
void hn_place_write(const hunch_policy *policy, hn_yaml_writer *w);

#endif
