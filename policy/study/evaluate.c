#include "policy/study/evaluate.h"

#include <math.h>

typedef struct outcome {
    double spent;
    hunch_prediction prediction;
    size_t rank; // Of the true label.
    size_t shortlist;
} outcome;

typedef struct playing {
    const hn_study *study;
    const hn_evaluation *evaluation;
    float *marks;         // A column for each budget.
    outcome *outcomes;    // [budgets][cases]
    hn_verdict *verdicts; // [budgets][decisions][cases]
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
        const hn_study *study = p->study;
        const size_t decisions = hn_decision_count(study->model);
        hn_study_mark(study, session, hn_study_marks_at(study, p->marks, b, index));
        for (size_t d = 0; d < decisions; d++) {
            p->verdicts[(b * decisions + d) * study->count + index] = hn_verdict_of(session, d);
        }
        p->outcomes[b * study->count + index] = (outcome){
            .spent = hunch_session_spent(session),
            .prediction = hunch_session_prediction(session),
            .rank = hn_model_chooses(study->model) ? hn_session_rank(session, session->truth.label)
                                                   : HUNCH_NOT_FOUND,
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

// Of the top label, or of each independent one.
static double calibration_error(const playing *p, size_t budget) {
    const hn_study *study = p->study;
    const size_t decisions = study->model->head.multilabel ? study->model->label_count : 0;
    hn_reliability reliability = {0};
    for (size_t i = 0; i < study->count; i++) {
        const hn_truth truth = study->cases[i].truth;
        const hunch_prediction top = p->outcomes[budget * study->count + i].prediction;
        if (hn_model_chooses(study->model)) {
            hn_reliability_add(&reliability, top.probability, top.label == truth.label);
        }
        for (size_t d = 0; d < decisions; d++) {
            const hn_verdict verdict = p->verdicts[(budget * decisions + d) * study->count + i];
            if (hn_truth_of(study->model, truth, d) >= 0) {
                hn_reliability_add(&reliability, verdict.positive,
                                   hn_truth_of(study->model, truth, d));
            }
        }
    }
    return hn_calibration_error(&reliability);
}

static void add_screenings(const playing *p, const hn_bootstrap *bootstrap, hn_curve *curve) {
    const hn_study *study = p->study;
    const size_t decisions = hn_decision_count(study->model);
    const double weight = 1 / (double)curve->draws;
    for (size_t b = 0; b < curve->point_count; b++) {
        for (size_t d = 0; d < decisions; d++) {
            hn_screening *total = &curve->points[b].screenings[d];
            hn_screening_add(total, weight, study, d, p->evaluation->policy->cuts[d].threshold,
                             p->verdicts + (b * decisions + d) * study->count);
            total->metric +=
                weight * hn_metric_part(study->metric, hn_bootstrap_marks(bootstrap, b), d, NULL);
        }
    }
}

// Adds one draw's share to each point's means.
static void add_outcomes(const playing *p, hn_curve *curve) {
    const size_t count = p->study->count;
    const bool chooses = hn_model_chooses(p->study->model);
    for (size_t b = 0; b < curve->point_count; b++) {
        double spent = 0;
        size_t held = 0;
        size_t top_five = 0;
        size_t lists = 0;
        size_t lengths = 0;
        for (const outcome *o = p->outcomes + b * count; o < p->outcomes + (b + 1) * count; o++) {
            spent += o->spent;
            held += o->rank < o->shortlist;
            top_five += o->rank < 5;
            lists += o->shortlist > 0;
            lengths += o->shortlist;
        }
        hn_point *point = &curve->points[b];
        point->spent += spent / (double)count / (double)curve->draws;
        point->top_five += chooses ? (double)top_five / (double)count / (double)curve->draws : NAN;
        const double share = lists ? 1 / (double)lists / (double)curve->draws : NAN;
        point->listed += (double)lists / (double)count / (double)curve->draws;
        point->coverage += (double)held * share;
        point->shortlist += (double)lengths * share;
        point->calibration_error += calibration_error(p, b) / (double)curve->draws;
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
    HN_TRY(HN_ALLOC(scratch, p->marks, e->budget_count * hn_study_marks(study), error));
    HN_TRY(HN_ALLOC(scratch, p->outcomes, e->budget_count * study->count, error));
    HN_TRY(HN_ALLOC(arena, curve->points, e->budget_count, error));
    const size_t decisions = hn_decision_count(study->model);
    HN_TRY(HN_ALLOC(scratch, p->verdicts, e->budget_count * decisions * study->count, error));
    for (size_t b = 0; b < e->budget_count; b++) {
        HN_TRY(HN_ALLOC(arena, curve->points[b].screenings, decisions, error));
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
        add_screenings(p, &bootstrap, curve);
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
