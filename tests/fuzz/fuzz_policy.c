// A policy file, through to playing a case. What follows a zero byte is its fitted answer model,
// which gets the checksum that takes it past the first checks.
#include <xxhash.h>

#include "policy/file/file.h"
#include "policy/session/policy.h"
#include "tests/fuzz/support.h"

enum {
    CHECKSUM_AT = 24,
    VALUES_AT = 32,
};

static void write_answers(const uint8_t *data, size_t size) {
    uint8_t *file = malloc(size + 1);
    FUZZ_ASSERT(file);
    memcpy(file, data, size);
    if (size >= VALUES_AT) {
        const uint64_t checksum = XXH3_64bits(file + VALUES_AT, size - VALUES_AT);
        memcpy(file + CHECKSUM_AT, &checksum, sizeof checksum);
    }
    fuzz_write("policy.answers", file, size);
    free(file);
}

// Whatever Hunch reads, it must be able to write and read again.
static void write_and_reread(const hunch_policy *policy) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    FUZZ_ASSERT(hn_policy_write(stream, policy, NULL) == HUNCH_OK);
    fclose(stream);
    hunch_policy *again = NULL;
    const char *path = fuzz_write("written.yaml", text, size);
    FUZZ_ASSERT(hunch_policy_load(policy->model, path, &again, NULL) == HUNCH_OK);
    FUZZ_ASSERT(again->rule == policy->rule && again->budget == policy->budget);
    hunch_policy_free(again);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const size_t text = strnlen((const char *)data, size);
    const size_t answers = size - text - (text < size);
    if (fuzz_has_path(data, text)) {
        return 0;
    }
    write_answers(data + size - answers, answers);
    const char *path = fuzz_write("input.yaml", data, text);
    for (hunch_task task = 0; task < HN_TASK_COUNT; task++) {
        hunch_policy *policy = NULL;
        if (fuzz_ok(hunch_policy_load(fuzz_model(task), path, &policy, &fuzz_error))) {
            fuzz_play_policy(fuzz_model(task), policy);
            write_and_reread(policy);
        }
        hunch_policy_free(policy);
    }
    return 0;
}
