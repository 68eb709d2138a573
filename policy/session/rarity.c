// A label that is not expected where the case was.
#include "policy/maths/head.h"
#include "policy/maths/range.h"
#include "policy/session/session.h"

// An image that is this sure of a label clearly shows it.
#define CLEAR 0.9

size_t hunch_session_rarity(const hunch_session *session) {
    const hunch_model *model = session->model;
    if (!hn_session_has_case(session) || !model->entries || hn_session_is_blank(session)) {
        return HUNCH_NOT_FOUND;
    }
    const hunch_origin origin = hn_session_origin(session);
    if (hn_range_weight(model, session->label, &origin) < HN_RARE) {
        return session->label;
    }
    const hunch_prediction seen =
        hn_head_prediction(model, hn_head_finish(&model->head, session->sums, session->trial_work));
    const bool rare = hn_range_weight(model, seen.label, &origin) < HN_RARE ||
                      !hn_policy_allows(session->policy, seen.label);
    return session->view_count > 0 && seen.probability >= CLEAR && rare ? seen.label
                                                                        : HUNCH_NOT_FOUND;
}
