// Reading and writing a policy file.
#ifndef HUNCH_POLICY_FILE_FILE_H
#define HUNCH_POLICY_FILE_FILE_H

#include "policy/rules/rules.h"

// As hunch_policy_load, but also accepts a rule that needs the truth.
hunch_status hn_policy_read(const hunch_model *model, const char *path, hunch_policy **policy,
                            hunch_error *error);

// The same, from the text of a file that is, or will be, at `path`.
hunch_status hn_policy_parse(const hunch_model *model, const char *path, hn_mapping text,
                             hunch_policy **policy, hunch_error *error);

// Reads the policy inside the model, whatever lies beside it. Without one it gives the default.
hunch_status hn_policy_read_carried(const hunch_model *model, hunch_policy **policy,
                                    hunch_error *error);

// Checks the policy file against the model, which then carries it.
hunch_status hn_carry_policy(hunch_model *model, const char *path, hunch_error *error);

// Writes YAML that reads back as the same policy, with the settings of the chosen rule only. Its
// context is the policy.
hn_writer hn_policy_write;

// Replaces the file at `path` with `heading`, which is a line of comment or NULL, and the policy.
// If it was tuned from an `original` that was read, it keeps that one's comments, and its very text
// wherever the settings are the same. A fitted answer model goes beside it first, with
// "-CHECKSUM.answers" in place of ".yaml".
hunch_status hn_policy_save(const hunch_policy *policy, const hunch_policy *original,
                            const char *heading, const char *path, hunch_error *error);

#endif
