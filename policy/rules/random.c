// Random: a shuffle of the questions for each case.
#include <inttypes.h>

#include "policy/session.h"
#include "policy/yaml.h"

// Output number `index` of the SplitMix64 generator that starts from `seed`.
static uint64_t split_mix(uint64_t seed, uint64_t index) {
    uint64_t x = seed + (index + 1) * UINT64_C(0x9E3779B97F4A7C15);
    x = (x ^ (x >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94D049BB133111EB);
    return x ^ (x >> 31);
}

// A draw from 0 to 1 that is fixed by the seed, the case and the question. With no state to
// advance, undo and a smaller budget both leave the order as it was.
static double score(hunch_session *session, size_t question) {
    const uint64_t draw = split_mix(split_mix(session->policy->seed, session->stream), question);
    return (double)(draw >> 11) * 0x1p-53;
}

static hunch_status read_settings(const hn_yaml *settings, hunch_policy *policy,
                                  hunch_error *error) {
    static const char *const keys[] = {"seed"};
    HN_TRY(hn_yaml_keys(settings, HN_NAMES(keys, HN_COUNT(keys)), error));
    size_t seed = 0;
    HN_TRY(hn_yaml_whole(hn_yaml_get(settings, "seed"), 0, UINT32_MAX, &seed, error));
    policy->seed = seed;
    return HUNCH_OK;
}

static void write_settings(const hunch_policy *policy, FILE *stream) {
    fprintf(stream, "  seed: %" PRIu64 "\n", policy->seed);
}

const hn_rule hn_rule_random = {
    .name = "random",
    .score = score,
    .read = read_settings,
    .write = write_settings,
};
