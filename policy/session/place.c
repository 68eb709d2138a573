// When and where a case was, and what that says of its labels.
#include <math.h>
#include <string.h>

#include "core/origin.h"
#include "policy/maths/head.h"
#include "policy/maths/range.h"
#include "policy/session/session.h"

hunch_origin hn_session_origin(const hunch_session *session) {
    hunch_origin origin = session->policy && session->policy->place.placed ? session->policy->place
                                                                           : session->kept_place;
    for (size_t i = session->model->keeps_origin ? session->view_count : 0; i-- > 0;) {
        const hunch_origin *own = &session->views[i].subject.origin;
        if (own->placed) {
            hn_origin_place(&origin, own->latitude, own->longitude);
        }
        if (*own->time) {
            memcpy(origin.time, own->time, sizeof origin.time);
        }
    }
    return origin;
}

bool hn_session_has_own_place(const hunch_session *session) {
    bool placed = false;
    for (size_t i = 0; i < session->view_count; i++) {
        placed |= session->views[i].subject.origin.placed;
    }
    return placed && session->model->keeps_origin;
}

bool hn_session_add_place(const hunch_session *session, float *logits) {
    const hunch_model *model = session->model;
    const hunch_origin origin = hn_session_origin(session);
    if (!origin.placed || !model->entries) {
        return false;
    }
    for (size_t y = 0; y < model->label_count; y++) {
        session->label_room[y] =
            (float)(log(hn_range_weight(model, y, &origin)) * hn_head_temperature(model));
    }
    hn_head_add_logits(model, session->label_room, logits);
    return true;
}
