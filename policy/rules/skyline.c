// Skyline: an oracle that knows the true label and every answer. It shows how much is to be gained.
#include <math.h>

#include "policy/maths/head.h"
#include "policy/rules/rules.h"
#include "policy/session/session.h"

// P(true label | true answer), summed over independent labels, or for regression minus the error
// that the true answer leaves.
static double score(hunch_session *session, size_t question) {
    const hn_truth *truth = &session->truth;
    const float *outputs = hn_session_suppose(session, question, truth->answers[question]);
    if (session->model->task == HUNCH_TASK_REGRESSION) {
        return -fabs(outputs[0] - truth->value);
    }
    if (session->model->task != HUNCH_TASK_MULTILABEL) {
        return hn_head_probability(session->model, outputs, truth->label, 1);
    }
    double right = 0;
    for (size_t y = 0; y < session->model->label_count; y++) {
        const int is = hn_truth_of(session->model, *truth, y);
        right += is < 0 ? 0 : 1 - fabs(is - hn_head_probability(session->model, outputs, y, 1));
    }
    return right;
}

const hn_rule hn_rule_skyline = {
    .name = "skyline",
    .needs_truth = true,
    .score = score,
};
