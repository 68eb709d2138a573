// Information gain for independent labels. How people answer is modelled label by label, which
// needs one true label, so here an answer is the truth.
#include "policy/rules/rules.h"
#include "policy/session/session.h"

static double score(hunch_session *session, size_t question) {
    return hn_label_information(session, question) / session->policy->costs[question];
}

const hn_rule hn_rule_infogain_multilabel = {
    .name = "infogain",
    .score = score,
    .worth = hn_label_information,
};
