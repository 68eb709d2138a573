// Making a session.
#include <stdlib.h>

#include "policy/maths/concepts.h"
#include "policy/maths/head.h"
#include "policy/session/session.h"

static const hn_effect *effect_of(const hunch_policy *policy) {
    return policy && policy->rule->effect ? policy->rule->effect : &hn_effect_replace;
}

bool hunch_policy_weighs_certainty(const hunch_policy *policy) {
    return effect_of(policy)->heeds_certainty(policy);
}

static hunch_status allocate(hunch_session *session, hunch_error *error) {
    const hunch_model *model = session->model;
    hn_arena *arena = &session->arena;
    const size_t width = hn_head_width(&model->head);
    HN_TRY(HN_ALLOC(arena, session->outputs, model->concept_count, error));
    HN_TRY(HN_ALLOC(arena, session->inputs, model->head.layers[0].inputs, error));
    HN_TRY(HN_ALLOC(arena, session->chances, model->question_count, error));
    for (size_t q = 0; q < model->question_count; q++) {
        HN_TRY(HN_ALLOC(arena, session->chances[q], model->questions[q].option_count, error));
    }
    for (hn_view *view = session->views; view < session->views + HUNCH_MAX_VIEWS; view++) {
        HN_TRY(HN_ALLOC(arena, view->outputs, model->concept_count, error));
        HN_TRY(HN_ALLOC(arena, view->sightings, model->question_count, error));
    }
    HN_TRY(HN_ALLOC(arena, session->baseline, width, error));
    HN_TRY(HN_ALLOC(arena, session->familiarity, 1, error));
    HN_TRY(HN_ALLOC(arena, session->steps, 2 * model->question_count, error));
    HN_TRY(HN_ALLOC(arena, session->step_of, model->question_count, error));
    HN_TRY(HN_ALLOC(arena, session->scores, model->question_count, error));
    HN_TRY(HN_ALLOC(arena, session->probabilities, model->concept_count, error));
    HN_TRY(HN_ALLOC(arena, session->shares, model->question_count * model->head.layers[0].outputs,
                    error));
    HN_TRY(HN_ALLOC(arena, session->sums, width, error));
    HN_TRY(HN_ALLOC(arena, session->base_sums, width, error));
    HN_TRY(HN_ALLOC(arena, session->trial_sums, width, error));
    HN_TRY(HN_ALLOC(arena, session->work, 2 * width, error));
    HN_TRY(HN_ALLOC(arena, session->trial_work, 2 * width, error));
    HN_TRY(HN_ALLOC(arena, session->offsets, width, error));
    HN_TRY(HN_ALLOC(arena, session->trial_offsets, width, error));
    HN_TRY(HN_ALLOC(arena, session->point, model->concept_count, error));
    HN_TRY(HN_ALLOC(arena, session->label_room, model->label_count, error));
    HN_TRY(hn_factors_of(model, &session->factors, error));
    session->factor_room = hn_factors_room(arena);
    HN_TRY(session->factor_room ? HUNCH_OK : hn_out_of_memory(error));
    return session->effect->create(session, error);
}

static hunch_status check_policy(const hunch_model *model, const hunch_policy *policy,
                                 hunch_error *error) {
    if (policy && policy->model != model) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "the policy was loaded for another model");
    }
    for (size_t q = 0; policy && q < model->question_count; q++) {
        HN_TRY(hn_check_answerable(model, &model->questions[q], error));
    }
    return HUNCH_OK;
}

hunch_status hunch_session_create(const hunch_model *model, const hunch_policy *policy,
                                  hunch_session **session, hunch_error *error) {
    *session = NULL;
    HN_TRY(check_policy(model, policy, error));
    hunch_session *made = malloc(sizeof *made);
    if (!made) {
        return hn_out_of_memory(error);
    }
    *made = (hunch_session){.model = model, .policy = policy, .effect = effect_of(policy)};
    made->budget = made->usual_budget = policy ? policy->budget : 0;
    const hunch_status status = allocate(made, error);
    if (status != HUNCH_OK) {
        hunch_session_free(made);
        return status;
    }
    *session = made;
    return HUNCH_OK;
}

void hunch_session_free(hunch_session *session) {
    if (session) {
        hn_arena_free(&session->arena);
        free(session);
    }
}
