#include "policy/session/finding.h"

#include "policy/maths/concepts.h"
#include "policy/session/session.h"

double hn_finding_probability(const hunch_session *session, size_t question) {
    const hunch_question *asked = &session->model->questions[question];
    double p = 0;
    hn_concept_probabilities(asked, session->outputs + asked->first_concept, &p);
    return p;
}

hunch_finding hunch_session_finding_as_seen(const hunch_session *session, size_t question) {
    if (!hn_session_has_case(session) || !session->policy ||
        question >= session->model->question_count) {
        return HUNCH_FINDING_NONE;
    }
    const hn_standing standing = session->policy->standings[question];
    if (!standing.judged && !standing.critical) {
        return HUNCH_FINDING_NONE;
    }
    if (!standing.judged || hn_session_visibility(session, question) < HUNCH_SEEN) {
        return HUNCH_FINDING_OPEN;
    }
    const double p = hn_finding_probability(session, question);
    return p >= standing.cuts.high ? HUNCH_FINDING_LIKELY
           : p < standing.cuts.low ? HUNCH_FINDING_UNLIKELY
                                   : HUNCH_FINDING_OPEN;
}

hn_urgency hn_urgency_of(const hunch_session *session, size_t question) {
    const hn_standing standing = session->policy->standings[question];
    if (standing.critical &&
        hunch_session_finding_as_seen(session, question) != HUNCH_FINDING_UNLIKELY) {
        return HN_URGENCY_SUSPECTED;
    }
    return standing.always_ask ? HN_URGENCY_ALWAYS : HN_URGENCY_NONE;
}

hunch_finding hunch_session_finding(const hunch_session *session, size_t question) {
    const hunch_finding seen = hunch_session_finding_as_seen(session, question);
    const hunch_step *step = seen ? session->step_of[question] : NULL;
    if (step && !step->answer.cannot_tell) {
        return step->answer.options == 2 ? HUNCH_FINDING_PRESENT : HUNCH_FINDING_ABSENT;
    }
    return seen;
}

const char *hunch_finding_name(hunch_finding finding) {
    static const char *const names[] = {NULL, "unlikely", "open", "likely", "absent", "present"};
    return (size_t)finding < HN_COUNT(names) ? names[finding] : NULL;
}

bool hunch_session_suspects(const hunch_session *session, size_t question) {
    const hunch_finding finding = hunch_session_finding(session, question);
    return (finding == HUNCH_FINDING_OPEN || finding == HUNCH_FINDING_LIKELY) &&
           session->policy->standings[question].critical;
}

size_t hunch_session_critical(const hunch_session *session) {
    const bool judges = hn_session_has_case(session) && session->policy;
    for (size_t q = 0; judges && q < session->model->question_count; q++) {
        if (session->step_of[q] &&
            hn_confirms(session->policy->standings[q], session->step_of[q]->answer)) {
            return q;
        }
    }
    return HUNCH_NOT_FOUND;
}
