// Reading, writing and hashing settings, for the rules and for the rest of a policy file.
#ifndef HUNCH_POLICY_RULES_SETTINGS_H
#define HUNCH_POLICY_RULES_SETTINGS_H

#include "policy/session/policy.h"

// No number in a policy file is larger, so that no sum or score overflows.
#define HN_POLICY_LARGEST 1e30

// The readers accept a NULL node, and then leave the result as it was.

// A number from 0 to HN_POLICY_LARGEST.
hunch_status hn_policy_read_amount(const hn_yaml *node, double *amount, hunch_error *error);

// A list of the model's questions, none of them twice. `questions` has room for all of them.
hunch_status hn_policy_read_questions(const hn_yaml *node, const hunch_model *model,
                                      size_t *questions, size_t *count, hunch_error *error);

static inline void hn_policy_put_range(hn_yaml_writer *w, const char *key, hn_range range) {
    hn_yaml_put_numbers(w, key, (double[]){range.low, range.high}, 2);
}

void hn_hash_bytes(uint64_t *hash, const void *data, size_t size);
void hn_hash_numbers(uint64_t *hash, const double *numbers, size_t count);
#define HN_HASH(hash, ...)                                                                         \
    hn_hash_numbers(hash, (double[]){__VA_ARGS__}, HN_COUNT(((double[]){__VA_ARGS__})))

#endif
