// Information gain: ask what tells most about the label for its cost, given how people answer.
#include "policy/rules/infogain.h"

#include <math.h>
#include <string.h>

#include "core/text/typed.h"
#include "policy/maths/vector.h"
#include "policy/rules/answer_file.h"
#include "policy/rules/settings.h"
#include "policy/session/session.h"

// I(y; answer) ≈ −Σ_i P(i) ln Σ_j P(j) exp(−d²(i, j) / 4), over the contenders.
//
// A mixture of normals has no exact form. This one is right at both ends: half the variance of the
// means when the labels' answers overlap, and the entropy of their groups when they are far apart.
static double information(hunch_session *session, size_t question) {
    hn_distances distances;
    hn_distances overlaps;
    hn_evidence *evidence = hn_session_evidence(session);
    hn_evidence_distances(evidence, question, distances);
    const hunch_prediction *contenders = evidence->contenders;
    const size_t count = evidence->contender_count;
    hn_exp(overlaps[0], distances[0], 0, -0.25F, count * HN_CONTENDERS);

    double alike[HN_CONTENDERS] = {0};
    double total = 0;
    for (size_t j = 0; j < count; j++) {
        total += contenders[j].probability;
        for (size_t i = 0; i < HN_CONTENDERS; i++) {
            alike[i] += contenders[j].probability * overlaps[j][i];
        }
    }
    double nats = 0;
    for (size_t i = 0; i < count && contenders[i].probability > 0; i++) {
        nats -= contenders[i].probability / total * log(alike[i] / total);
    }
    return nats;
}

static double worth(hunch_session *session, size_t question) {
    return information(session, question) * hn_weighing_of(session->policy)->answers.told[question];
}

static double score(hunch_session *session, size_t question) {
    return worth(session, question) / session->policy->costs[question];
}

static hn_infogain *settings_of(const hunch_policy *policy) {
    return hn_policy_settings(policy, &hn_rule_infogain);
}

static hunch_status set_defaults(hunch_policy *policy, hunch_error *error) {
    (void)error;
    *hn_weighing_of(policy) = (hn_weighing){.trust = {0.1, 0.1, 0.1}, .certainty = {1, 1, 1, 1}};
    return HUNCH_OK;
}

static hunch_status make_untuned_answers(hunch_policy *policy, hunch_error *error) {
    return hn_answer_model_create(policy->model, &policy->arena, &hn_weighing_of(policy)->answers,
                                  error);
}

static hunch_status own_the_answers(hunch_policy *copy, hunch_error *error) {
    hn_answer_model *answers = &hn_weighing_of(copy)->answers;
    const hn_answer_model original = *answers;
    settings_of(copy)->file = NULL;
    if (original.count) {
        HN_TRY(make_untuned_answers(copy, error));
        memcpy(answers->values, original.values, original.count * sizeof *original.values);
        answers->fitted = original.fitted;
    }
    return HUNCH_OK;
}

static hunch_status read_weight(const hn_yaml *node, double *weight, hunch_error *error) {
    HN_TRY(hn_yaml_number(node, weight, error));
    if (node && (*weight < 0 || *weight > 1)) {
        return hn_yaml_invalid(node, error, "%s must be from 0 to 1, not %s", node->key,
                               node->text);
    }
    return HUNCH_OK;
}

static const char *certainty_key(size_t certainty) {
    return certainty == HUNCH_CERTAINTY_UNSTATED ? "unstated" : hn_certainty_names[certainty];
}

static hunch_status read_certainty(const hn_yaml *node, double *weights, hunch_error *error) {
    const char *keys[HN_CERTAINTY_COUNT];
    for (size_t i = 0; i < HN_CERTAINTY_COUNT; i++) {
        keys[i] = certainty_key(i);
        HN_TRY(read_weight(hn_yaml_get(node, keys[i]), &weights[i], error));
    }
    return hn_yaml_keys(node, HN_NAMES(keys, HN_COUNT(keys)), error);
}

static hunch_status read_trust(const hn_yaml *node, hn_trust *trust, hunch_error *error) {
    static const char *const keys[] = {"sure", "unsure", "no_image"};
    double *values[] = {&trust->sure, &trust->unsure, &trust->no_image};
    const bool apart = node && node->kind == HN_YAML_MAP;
    HN_TRY(apart ? hn_yaml_keys(node, HN_NAMES(keys, HN_COUNT(keys)), error) : HUNCH_OK);
    for (size_t i = 0; i < HN_COUNT(keys); i++) {
        HN_TRY(read_weight(apart ? hn_yaml_get(node, keys[i]) : node, values[i], error));
    }
    return HUNCH_OK;
}

static const char *const likelihood_names[HN_LIKELIHOOD_COUNT] = {"normal", "chain"};

static hunch_status read_likelihood(const hn_yaml *settings, hn_weighing *weighing,
                                    hunch_error *error) {
    const hn_yaml *echo = hn_yaml_get(settings, "echo");
    size_t likelihood = weighing->likelihood;
    HN_TRY(hn_yaml_choice(hn_yaml_get(settings, "likelihood"),
                          HN_NAMES(likelihood_names, HN_LIKELIHOOD_COUNT), "likelihood",
                          &likelihood, error));
    weighing->likelihood = (hn_likelihood)likelihood;
    HN_TRY(read_weight(echo, &weighing->echo, error));
    if (weighing->echo > 0 && likelihood != HN_LIKELIHOOD_CHAIN) {
        return hn_yaml_invalid(echo, error, "echo needs likelihood: chain");
    }
    return HUNCH_OK;
}

static hunch_status read_settings(const hn_yaml *settings, hunch_policy *policy,
                                  hunch_error *error) {
    static const char *const keys[] = {"answers", "likelihood", "echo", "trust", "certainty"};
    hn_weighing *weighing = hn_weighing_of(policy);
    const hn_yaml *file = hn_yaml_get(settings, "answers");
    const char *name = NULL;
    if (settings && policy->model->head.multilabel) {
        return hn_yaml_invalid(settings, error, "infogain has no settings for independent labels");
    }
    HN_TRY(hn_yaml_keys(settings, HN_NAMES(keys, HN_COUNT(keys)), error));
    HN_TRY(read_likelihood(settings, weighing, error));
    HN_TRY(read_trust(hn_yaml_get(settings, "trust"), &weighing->trust, error));
    HN_TRY(read_certainty(hn_yaml_get(settings, "certainty"), weighing->certainty, error));
    HN_TRY(hn_yaml_text(file, &name, error));
    if (!file || policy->rule != &hn_rule_infogain) {
        return HUNCH_OK;
    }
    const char *path = hn_path_typed_beside(&policy->arena, file->path, name);
    settings_of(policy)->file = hn_arena_printf(&policy->arena, "%s", name);
    return path && settings_of(policy)->file
               ? hn_yaml_at(file, hn_answer_file_read(path, policy, &weighing->answers, error),
                            error)
               : hn_out_of_memory(error);
}

static void write_settings(const hunch_policy *policy, hn_yaml_writer *w) {
    const hn_infogain *infogain = settings_of(policy);
    if (infogain->file) {
        hn_yaml_put_text(w, "answers", infogain->file);
    }
    hn_yaml_put_text(w, "likelihood", likelihood_names[infogain->weighing.likelihood]);
    if (infogain->weighing.echo > 0) {
        hn_yaml_put_number(w, "echo", infogain->weighing.echo);
    }
    hn_yaml_begin_map(w, "trust", HN_YAML_ONE_LINE);
    hn_yaml_put_number(w, "sure", infogain->weighing.trust.sure);
    hn_yaml_put_number(w, "unsure", infogain->weighing.trust.unsure);
    hn_yaml_put_number(w, "no_image", infogain->weighing.trust.no_image);
    hn_yaml_end_map(w);
    hn_yaml_begin_map(w, "certainty", HN_YAML_ONE_LINE);
    for (size_t i = 0; i < HN_CERTAINTY_COUNT; i++) {
        hn_yaml_put_number(w, certainty_key(i), infogain->weighing.certainty[i]);
    }
    hn_yaml_end_map(w);
}

static hunch_status save_answers(hunch_policy *policy, const char *path, hunch_error *error) {
    hn_infogain *infogain = settings_of(policy);
    const hn_answer_model *answers = &infogain->weighing.answers;
    return answers->fitted ? hn_answer_file_save(path, policy, answers, &infogain->file, error)
                           : HUNCH_OK;
}

static void hash_settings(const hunch_policy *policy, uint64_t *hash) {
    const hn_weighing *weighing = hn_weighing_of(policy);
    const hn_trust trust = weighing->trust;
    HN_HASH(hash, trust.sure);
    if (trust.unsure != trust.sure || trust.no_image != trust.sure || weighing->likelihood) {
        HN_HASH(hash, trust.unsure, trust.no_image, weighing->likelihood, weighing->echo);
    }
    hn_hash_numbers(hash, weighing->certainty, HN_CERTAINTY_COUNT);
    hn_hash_bytes(hash, policy->files.answers.data, policy->files.answers.size);
}

const hn_rule hn_rule_infogain = {
    .name = "infogain",
    .effect = &hn_effect_weigh,
    .score = score,
    .worth = worth,
    .settings_size = sizeof(hn_infogain),
    .set_defaults = set_defaults,
    .on_chosen = make_untuned_answers,
    .on_copied = own_the_answers,
    .read = read_settings,
    .write = write_settings,
    .save = save_answers,
    .hash = hash_settings,
};
