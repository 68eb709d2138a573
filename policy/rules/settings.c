#include "policy/rules/settings.h"

#include <xxhash.h>

hunch_status hn_policy_read_amount(const hn_yaml *node, double *amount, hunch_error *error) {
    HN_TRY(hn_yaml_number(node, amount, error));
    if (node && *amount < 0) {
        return hn_yaml_invalid(node, error, "%s must be 0 or more, not %s", node->key, node->text);
    }
    if (node && *amount > HN_POLICY_LARGEST) {
        return hn_yaml_invalid(node, error, "%s is past the limit of 1e30", node->key);
    }
    *amount += 0.0; // No −0.
    return HUNCH_OK;
}

hunch_status hn_policy_read_questions(const hn_yaml *node, const hunch_model *model,
                                      size_t *questions, size_t *count, hunch_error *error) {
    const hn_names ids = HN_FIELD_NAMES(model->questions, model->question_count, id);
    const hn_yaml *items = NULL;
    HN_TRY(hn_yaml_list(node, &items, count, error));
    for (size_t i = 0; node && i < *count; i++) {
        size_t question = 0;
        HN_TRY(hn_yaml_choice(&items[i], ids, "question", &question, error));
        for (size_t j = 0; j < i; j++) {
            if (questions[j] == question) {
                return hn_yaml_invalid(&items[i], error, "question \"%s\" is listed twice",
                                       items[i].text);
            }
        }
        questions[i] = question;
    }
    return HUNCH_OK;
}

void hn_hash_bytes(uint64_t *hash, const void *data, size_t size) {
    *hash = XXH3_64bits_withSeed(data, size, *hash);
}

void hn_hash_numbers(uint64_t *hash, const double *numbers, size_t count) {
    hn_hash_bytes(hash, &(double){(double)count}, sizeof(double));
    for (size_t i = 0; i < count; i++) {
        hn_hash_bytes(hash, &(double){numbers[i] + 0.0}, sizeof(double)); // No −0.
    }
}
