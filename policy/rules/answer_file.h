// The file of a fitted answer model, which lies beside its policy file.
#ifndef HUNCH_POLICY_RULES_ANSWER_FILE_H
#define HUNCH_POLICY_RULES_ANSWER_FILE_H

#include "policy/maths/answer_model.h"
#include "policy/session/policy.h"

// Replaces the values with those in a file, which must have been fitted for the same head,
// questions and labels. A policy that its model carries takes them from there.
hunch_status hn_answer_file_read(const char *path, hunch_policy *policy, hn_answer_model *answers,
                                 hunch_error *error);

// Saves them in half precision beside the policy file at `path`, and gives their file's name, which
// the policy owns. That follows from the contents, so no tuning can replace a file that another
// policy file relies on.
hunch_status hn_answer_file_save(const char *path, hunch_policy *policy,
                                 const hn_answer_model *answers, const char **name,
                                 hunch_error *error);

#endif
