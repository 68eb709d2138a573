// The file of a fitted answer model, which lies beside its policy file.
#ifndef HUNCH_POLICY_RULES_ANSWER_FILE_H
#define HUNCH_POLICY_RULES_ANSWER_FILE_H

#include "policy/maths/answer_model.h"
#include "policy/session/policy.h"

// Gives a forerunner the checksums of that model, and the fingerprint of its head, questions and
// labels, which are the same at every precision.
hunch_status hn_forerunner_name(const hunch_model *earlier, hn_arena *arena, hn_forerunner *f,
                                hunch_error *error);

// Replaces the values with those in a file, which must have been fitted for a model with the same
// fingerprint, or for a forerunner. A policy that its model carries takes them from there.
hunch_status hn_answer_file_read(const char *path, hunch_policy *policy, hn_answer_model *answers,
                                 hunch_error *error);

// Saves them in half precision beside the policy file at `path`, and gives their file's name, which
// the policy owns. That follows from the contents, so no tuning can replace a file that another
// policy file relies on.
hunch_status hn_answer_file_save(const char *path, hunch_policy *policy,
                                 const hn_answer_model *answers, const char **name,
                                 hunch_error *error);

#endif
