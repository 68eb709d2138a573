#include "policy/session/shortlist.h"

#include <math.h>

#include "policy/maths/head.h"
#include "policy/session/session.h"

const char *const hn_shortlist_limit_names[] = {"tails", "no_image_tails", "floors"};

bool hn_shortlist_is_tuned(const hn_shortlist *shortlist) {
    size_t count = 0;
    for (size_t i = 0; i < HN_SHORTLIST_LIMITS; i++) {
        count += shortlist->limits[i].count;
    }
    return count > 0;
}

bool hn_shortlist_applies(const hunch_session *session) {
    return session->exclusion.label == HUNCH_NOT_FOUND &&
           !(hunch_session_familiarity(session) < HUNCH_UNFAMILIAR);
}

static double logit_of(const hunch_session *session, size_t label) {
    return hn_head_logit(session->model, session->head_outputs, label);
}

// As hunch_session_top has them: of equals, the earlier label is ahead.
static bool is_ahead(const hunch_session *session, size_t a, size_t b) {
    const double lead = logit_of(session, a) - logit_of(session, b);
    return lead > 0 || (lead == 0 && a < b);
}

static double tail_scale(const hunch_session *session) {
    return session->view_count ? exp(session->doubt / 2) : 1;
}

double hn_shortlist_tail(const hunch_session *session, size_t label) {
    hn_head_probabilities(session->model, session->head_outputs, session->label_room);
    double tail = 0;
    for (size_t y = 0; y < session->model->label_count; y++) {
        tail += is_ahead(session, y, label) ? 0 : session->label_room[y];
    }
    return tail * tail_scale(session);
}

static size_t length_by_tail(const hunch_session *session, double limit) {
    const size_t labels = session->model->label_count;
    float *p = session->label_room;
    hn_head_probabilities(session->model, session->head_outputs, p);
    double tail = 0;
    for (size_t y = 0; y < labels; y++) {
        p[y] = hn_policy_allows(session->policy, y) ? p[y] : 0;
        tail += p[y];
    }
    size_t length = 0;
    for (const double least = limit / tail_scale(session); length == 0 || tail > least; length++) {
        size_t next = 0;
        for (size_t y = 1; y < labels; y++) {
            next = p[y] > p[next] ? y : next;
        }
        if (p[next] == 0) {
            break;
        }
        tail -= p[next];
        p[next] = 0;
    }
    return length;
}

static size_t length_by_floor(const hunch_session *session, double least) {
    const hunch_prediction best = hunch_session_prediction(session);
    const double behind = least < best.probability ? log(least / best.probability) : 0;
    const double lowest =
        logit_of(session, best.label) + behind * hn_head_temperature(session->model);
    size_t length = 0;
    for (size_t y = 0; y < session->model->label_count; y++) {
        length += logit_of(session, y) >= lowest && hn_policy_allows(session->policy, y);
    }
    return length;
}

size_t hunch_session_shortlist_length(const hunch_session *session) {
    if (!hn_session_has_case(session) || !session->policy) {
        return 0;
    }
    const hn_by_step *limits = session->policy->shortlist.limits;
    const hn_shortlist_limit kind = session->view_count == 0 ? HN_SHORTLIST_NO_IMAGE_TAILS
                                    : limits[HN_SHORTLIST_FLOORS].count ? HN_SHORTLIST_FLOORS
                                                                        : HN_SHORTLIST_TAILS;
    const size_t count = limits[kind].count;
    if (count == 0 || !hn_shortlist_applies(session)) {
        return 0;
    }
    const double limit =
        limits[kind].values[session->step_count < count ? session->step_count : count - 1];
    return (kind == HN_SHORTLIST_FLOORS ? length_by_floor : length_by_tail)(session, limit);
}

size_t hn_session_rank(const hunch_session *session, size_t label) {
    size_t ahead = 0;
    for (size_t y = 0; y < session->model->label_count; y++) {
        ahead += is_ahead(session, y, label) && hn_policy_allows(session->policy, y);
    }
    return label < session->model->label_count && hn_policy_allows(session->policy, label)
               ? ahead
               : HUNCH_NOT_FOUND;
}
