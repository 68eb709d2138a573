// A session's case: any number of views of one subject, and the outputs that they make together.
#include <math.h>
#include <string.h>

#include "core/origin.h"
#include "core/reserved.h"
#include "policy/maths/concepts.h"
#include "policy/maths/head.h"
#include "policy/session/finding.h"
#include "policy/session/session.h"

// What a view counts for where it cannot see a part, so that there is a mean if none can.
#define LEAST_WEIGHT 1e-4

hunch_status hn_session_check_subject(const hunch_session *session, const hunch_subject *subject,
                                      hunch_error *error) {
    const hunch_model *model = session->model;
    HN_TRY(HN_CHECK_RESERVED(hunch_subject, subject, error));
    for (size_t q = 0; subject->sightings && q < model->question_count; q++) {
        const hunch_sighting s = subject->sightings[q];
        if (!(s.visible >= 0 && s.visible <= 1) || !isfinite(s.x) || !isfinite(s.y)) {
            return hn_invalid(error, "\"%s\" needs a chance of being visible, and a finite place",
                              model->questions[q].id);
        }
    }
    HN_TRY(hn_origin_check(&subject->origin, error));
    return hn_check_concept_outputs(model, subject->outputs, error);
}

// A finding that one view shows is there, whatever the others miss. A view that cannot see the part
// has no say in that beside one that can.
static float fuse(const hunch_session *session, size_t question, size_t concept) {
    double sum = 0;
    double total = 0;
    float most = -INFINITY;
    const bool seen = hn_session_visibility(session, question) >= HUNCH_SEEN;
    for (const hn_view *v = session->views; v < session->views + session->view_count; v++) {
        const double weight = fmax(hn_view_visibility(v, question), LEAST_WEIGHT);
        sum += weight * v->outputs[concept];
        total += weight;
        most = weight >= HUNCH_SEEN || !seen ? fmaxf(most, v->outputs[concept]) : most;
    }
    return session->model->questions[question].kind == HUNCH_KIND_YES_NO ? most
                                                                         : (float)(sum / total);
}

static void look(hunch_session *session) {
    for (size_t q = 0; q < session->model->question_count; q++) {
        const hunch_question *question = &session->model->questions[q];
        for (size_t i = 0, c = question->first_concept; i < question->concept_count; i++, c++) {
            session->outputs[c] = session->view_count
                                      ? fuse(session, q, c)
                                      : hn_usual_output(session->model, question, c);
        }
    }
    hn_session_look(session);
}

static void forget_case(hunch_session *session) {
    session->view_count = session->step_count = 0;
    session->views[0].identity = (hn_identity){0};
    session->truth = (hn_truth){0};
    *session->case_id = *session->correction.label = '\0';
    session->visit.frames = session->key = 0;
    session->kept_place.placed = false;
    session->stream = session->cases++;
    session->budget = session->usual_budget;
}

// The subject may be one of the session's own.
static void add(hunch_session *session, hunch_subject subject) {
    const hunch_model *model = session->model;
    hn_view *view = &session->views[session->view_count++];
    subject.outputs.values =
        memmove(view->outputs, subject.outputs.values, model->concept_count * sizeof(float));
    if (subject.sightings) {
        subject.sightings = memmove(view->sightings, subject.sightings,
                                    model->question_count * sizeof *view->sightings);
    }
    subject.maps = NULL;
    view->subject = subject;
    view->identity = (hn_identity){0};
    look(session);
}

hunch_status hunch_session_start(hunch_session *session, hunch_outputs outputs,
                                 hunch_error *error) {
    return hunch_session_start_subject(session, &(hunch_subject){.outputs = outputs}, error);
}

hunch_status hunch_session_start_subject(hunch_session *session, const hunch_subject *subject,
                                         hunch_error *error) {
    HN_TRY(hn_session_check_subject(session, subject, error));
    forget_case(session);
    add(session, *subject);
    return HUNCH_OK;
}

hunch_status hunch_session_start_description(hunch_session *session, hunch_error *error) {
    if (!hn_model_chooses(session->model)) {
        return hn_unsupported(error,
                              "the model \"%s\" does not choose one label, and so needs an image",
                              session->model->name);
    }
    forget_case(session);
    look(session);
    return HUNCH_OK;
}

// Whoever ruled out a critical finding had not seen the last view, unless that is a copy.
static bool casts_doubt(const hunch_session *session, size_t question) {
    const hunch_step *step = session->step_of[question];
    if (!step || !session->policy) {
        return false;
    }
    const hn_standing standing = session->policy->standings[question];
    if (!standing.critical || hn_confirms(standing, step->answer)) {
        return false;
    }
    const hunch_question *asked = &session->model->questions[question];
    const hn_view *last = &session->views[session->view_count - 1];
    for (const hn_view *v = session->views; v < last; v++) {
        if (v->outputs[asked->first_concept] == last->outputs[asked->first_concept]) {
            return false;
        }
    }
    double p = 0;
    hn_concept_probabilities(asked, last->outputs + asked->first_concept, &p);
    return !standing.judged || p >= standing.cuts.low;
}

hunch_status hunch_session_add_view(hunch_session *session, const hunch_subject *subject,
                                    hunch_error *error) {
    if (!hn_session_has_case(session)) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "no case has been started");
    }
    if (session->view_count == HUNCH_MAX_VIEWS) {
        return hn_fail(error, HUNCH_ERROR_LIMIT, "past the limit of %d images in a case",
                       HUNCH_MAX_VIEWS);
    }
    HN_TRY(hn_session_check_subject(session, subject, error));
    for (const hn_view *v = session->views; v < session->views + session->view_count; v++) {
        if (subject->patient && v->subject.patient && subject->patient != v->subject.patient) {
            return hn_invalid(error, "its Patient ID is not that of the case's other images");
        }
    }
    add(session, *subject);
    for (size_t q = 0; q < session->model->question_count; q++) {
        if (casts_doubt(session, q)) {
            hn_session_reopen(session, q);
        }
    }
    return HUNCH_OK;
}

bool hunch_session_remove_view(hunch_session *session, size_t index) {
    if (index >= session->view_count || session->view_count == 1) {
        return false;
    }
    hn_view *views = session->views;
    const hn_view spare = views[index];
    memmove(views + index, views + index + 1, (--session->view_count - index) * sizeof *views);
    views[session->view_count] = spare;
    look(session);
    return true;
}

size_t hunch_session_view_count(const hunch_session *session) {
    return session->view_count;
}

const hunch_subject *hunch_session_view(const hunch_session *session, size_t index) {
    return index < session->view_count ? &session->views[index].subject : NULL;
}

hunch_prediction hn_session_view_prediction(hunch_session *session, size_t index) {
    const hunch_model *model = session->model;
    return hn_head_prediction(model, hn_head_run(model, session->views[index].outputs,
                                                 session->trial_sums, session->trial_work));
}

bool hunch_session_is_unseen(const hunch_session *session, size_t question) {
    if (!hn_session_has_case(session) || question >= session->model->question_count) {
        return false;
    }
    const hunch_step *step = session->step_of[question];
    return hn_session_visibility(session, question) < HUNCH_SEEN &&
           (!step || step->answer.cannot_tell);
}
