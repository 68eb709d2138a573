#include "policy/study/evaluate.h"

#include <math.h>

typedef struct outcome {
    double spent;
    float probability;
    bool right;
    bool listed; // Whether the shortlist holds the true label.
    size_t shortlist;
} outcome;

typedef struct playing {
    const hn_study *study;
    const hn_evaluation *evaluation;
    float *marks;         // [budgets][cases]
    outcome *outcomes;    // [budgets][cases]
    hn_verdict *verdicts; // [budgets][cases] NULL unless there are two labels.
    hn_trace *traces;     // NULL unless this draw is traced.
} playing;

static void roll_out(hunch_session *session) {
    while (hn_study_ask(session)) {
    }
}

static void roll_out_with_trace(hunch_session *session, hn_trace *trace) {
    trace->before = hunch_session_prediction(session);
    for (hunch_choice choice; hunch_session_next(session, &choice);) {
        hunch_session_answer(session, choice.question, session->truth.answers[choice.question],
                             NULL);
        trace->steps[trace->step_count++] =
            (hn_trace_step){choice, hunch_session_prediction(session)};
    }
}

// A smaller budget asks the same questions as a larger one for as long as it can afford them. So
// the budgets are played from the largest down, each undoing only what it cannot afford.
static void play_case(void *context, size_t thread, size_t index) {
    const playing *p = context;
    hunch_session *session = hn_study_start(p->study, thread, index);
    for (size_t b = p->evaluation->budget_count; b-- > 0;) {
        const double budget = p->evaluation->budgets[b];
        while (!hn_budget_allows(budget, hunch_session_spent(session), 0)) {
            hunch_session_undo(session);
        }
        hunch_session_set_budget(session, budget, NULL);
        if (p->traces && b + 1 == p->evaluation->budget_count) {
            roll_out_with_trace(session, &p->traces[index]);
        } else {
            roll_out(session);
        }
        const hunch_prediction prediction = hunch_session_prediction(session);
        p->marks[b * p->study->count + index] = hn_study_mark(p->study, session);
        if (p->verdicts) {
            p->verdicts[b * p->study->count + index] = hn_verdict_of(session);
        }
        p->outcomes[b * p->study->count + index] = (outcome){
            .spent = hunch_session_spent(session),
            .probability = (float)prediction.probability,
            .right = prediction.label == session->truth.label,
            .listed = hn_session_shortlists(session, session->truth.label),
            .shortlist = hunch_session_shortlist_length(session),
        };
    }
}

static hunch_status make_traces(const playing *p, hn_arena *arena, hn_trace **traces,
                                hunch_error *error) {
    const double budget = p->evaluation->budgets[p->evaluation->budget_count - 1];
    const double cheapest = hn_policy_cost_span(p->study->players[0].policy).low;
    const size_t most =
        (size_t)fmin(budget / cheapest + 1, (double)p->study->model->question_count);
    hn_trace_step *steps = NULL;
    HN_TRY(HN_ALLOC(arena, steps, p->study->count * most, error));
    HN_TRY(HN_ALLOC(arena, *traces, p->study->count, error));
    for (size_t i = 0; i < p->study->count; i++) {
        (*traces)[i].steps = steps + i * most;
    }
    return HUNCH_OK;
}

// Adds one draw's share to each point's means.
static void add_outcomes(const playing *p, hn_curve *curve) {
    const size_t count = p->study->count;
    const bool has_labels = p->study->model->label_count > 0;
    for (size_t b = 0; b < curve->point_count; b++) {
        hn_reliability reliability = {0};
        double spent = 0;
        size_t listed = 0;
        size_t lists = 0;
        size_t lengths = 0;
        for (const outcome *o = p->outcomes + b * count; o < p->outcomes + (b + 1) * count; o++) {
            hn_reliability_add(&reliability, o->probability, o->right);
            spent += o->spent;
            listed += o->listed;
            lists += o->shortlist > 0;
            lengths += o->shortlist;
        }
        hn_point *point = &curve->points[b];
        point->spent += spent / (double)count / (double)curve->draws;
        const double share = lists ? 1 / (double)lists / (double)curve->draws : NAN;
        point->coverage += (double)listed * share;
        point->shortlist += (double)lengths * share;
        point->calibration_error +=
            has_labels ? hn_calibration_error(&reliability) / (double)curve->draws : NAN;
        if (p->verdicts) {
            hn_screening_add(&point->screening, 1 / (double)curve->draws, p->study,
                             p->evaluation->policy->threshold, p->verdicts + b * count);
        }
    }
}

static hunch_status evaluate(playing *p, hn_arena *scratch, hn_arena *arena, hn_curve *curve,
                             hunch_error *error) {
    const hn_study *study = p->study;
    const hn_evaluation *e = p->evaluation;
    hn_bootstrap bootstrap = {.study = study,
                              .budgets = e->budgets,
                              .budget_count = e->budget_count,
                              .resamples = e->resamples};
    HN_TRY(hn_bootstrap_begin(&bootstrap, scratch, error));
    HN_TRY(HN_ALLOC(scratch, p->marks, e->budget_count * study->count, error));
    HN_TRY(HN_ALLOC(scratch, p->outcomes, e->budget_count * study->count, error));
    HN_TRY(HN_ALLOC(arena, curve->points, e->budget_count, error));
    if (study->model->label_count == 2) {
        HN_TRY(HN_ALLOC(scratch, p->verdicts, e->budget_count * study->count, error));
    }
    for (size_t draw = 0; draw < curve->draws; draw++) {
        hn_study_draw(study, e->policy, draw);
        if (e->trace && draw == 0) {
            HN_TRY(make_traces(p, arena, &curve->traces, error));
        }
        p->traces = draw == 0 ? curve->traces : NULL;
        hn_study_each(study, (hn_stage){"Playing the answers", draw, curve->draws}, study->count,
                      play_case, p);
        add_outcomes(p, curve);
        hn_bootstrap_add(&bootstrap, p->marks);
    }
    for (size_t b = 0; b < e->budget_count; b++) {
        curve->points[b].budget = e->budgets[b];
        curve->points[b].metric = hn_bootstrap_point(&bootstrap, b);
    }
    curve->area = hn_bootstrap_area(&bootstrap);
    return HUNCH_OK;
}

hunch_status hn_evaluate(hn_study *study, const hn_evaluation *evaluation, hn_arena *arena,
                         hn_curve *curve, hunch_error *error) {
    *curve = (hn_curve){.point_count = evaluation->budget_count,
                        .draws = hn_draws_needed(study->draws, evaluation->policy)};
    HN_TRY(hn_study_deal(study, evaluation->policy, error));
    playing p = {.study = study, .evaluation = evaluation};
    hn_arena scratch = {0};
    const hunch_status status = evaluate(&p, &scratch, arena, curve, error);
    hn_arena_free(&scratch);
    return status;
}
