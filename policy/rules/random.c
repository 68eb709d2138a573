// Random: a shuffle of the questions for each case.
#include "policy/rules/random.h"

#include "core/split_mix.h"
#include "policy/rules/settings.h"
#include "policy/session/session.h"

// A draw from 0 to 1 that is fixed by the seed, the case and the question. With no state to
// advance, undo and a smaller budget both leave the order as it was.
static double score(hunch_session *session, size_t question) {
    return hn_uniform(hn_split_mix(*hn_random_seed_of(session->policy), session->stream), question);
}

static hunch_status read_settings(const hn_yaml *settings, hunch_policy *policy,
                                  hunch_error *error) {
    static const char *const keys[] = {"seed"};
    HN_TRY(hn_yaml_keys(settings, HN_NAMES(keys, HN_COUNT(keys)), error));
    size_t seed = 0;
    HN_TRY(hn_yaml_whole(hn_yaml_get(settings, "seed"), 0, UINT32_MAX, &seed, error));
    *hn_random_seed_of(policy) = seed;
    return HUNCH_OK;
}

static void write_settings(const hunch_policy *policy, hn_yaml_writer *w) {
    hn_yaml_put_number(w, "seed", (double)*hn_random_seed_of(policy));
}

static void hash_settings(const hunch_policy *policy, uint64_t *hash) {
    HN_HASH(hash, (double)*hn_random_seed_of(policy));
}

const hn_rule hn_rule_random = {
    .name = "random",
    .score = score,
    .settings_size = sizeof(uint64_t),
    .read = read_settings,
    .write = write_settings,
    .hash = hash_settings,
};
