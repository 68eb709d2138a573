// Information gain: ask what tells most about the label for its cost, given how people answer.
#include <math.h>

#include "core/typed.h"
#include "policy/session.h"
#include "policy/vector.h"
#include "policy/yaml.h"

// I(y; answer) ≈ −Σ_i P(i) ln Σ_j P(j) exp(−d²(i, j) / 4), over the contenders.
//
// A mixture of normals has no exact form. This one is right at both ends: half the variance of the
// means when the labels' answers overlap, and the entropy of their groups when they are far apart.
static double information(hunch_session *session, size_t question) {
    hn_distances distances;
    hn_distances overlaps;
    hn_evidence_distances(session, question, distances);
    const hunch_prediction *contenders = session->evidence.contenders;
    const size_t count = session->evidence.contender_count;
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
    return information(session, question) * session->policy->infogain.answers.told[question];
}

static double score(hunch_session *session, size_t question) {
    return worth(session, question) / session->policy->costs[question];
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

static hunch_status read_settings(const hn_yaml *settings, hunch_policy *policy,
                                  hunch_error *error) {
    static const char *const keys[] = {"answers", "trust", "certainty"};
    hn_infogain *infogain = &policy->infogain;
    const hn_yaml *file = hn_yaml_get(settings, "answers");
    const char *name = NULL;
    HN_TRY(hn_yaml_keys(settings, HN_NAMES(keys, HN_COUNT(keys)), error));
    HN_TRY(read_weight(hn_yaml_get(settings, "trust"), &infogain->trust, error));
    HN_TRY(read_certainty(hn_yaml_get(settings, "certainty"), infogain->certainty, error));
    HN_TRY(hn_yaml_text(file, &name, error));
    if (!file || policy->rule != &hn_rule_infogain) {
        return HUNCH_OK;
    }
    const char *path = hn_path_typed_beside(&policy->arena, file->path, name);
    return path ? hn_yaml_at(file, hn_answer_model_read(path, policy, error), error)
                : hn_out_of_memory(error);
}

static void write_settings(const hunch_policy *policy, FILE *stream) {
    const hn_infogain *infogain = &policy->infogain;
    if (infogain->file) {
        fputs("  answers: ", stream);
        hn_yaml_write_text(stream, infogain->file);
        fputc('\n', stream);
    }
    fprintf(stream, "  trust: %s\n", hn_policy_number(infogain->trust).text);
    for (size_t i = 0; i < HN_CERTAINTY_COUNT; i++) {
        fprintf(stream, "%s%s: %s", i ? ", " : "  certainty: {", certainty_key(i),
                hn_policy_number(infogain->certainty[i]).text);
    }
    fputs("}\n", stream);
}

const hn_rule hn_rule_infogain = {
    .name = "infogain",
    .weighs_answers = true,
    .score = score,
    .worth = worth,
    .read = read_settings,
    .write = write_settings,
};
