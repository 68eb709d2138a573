// Choosing the threshold, and the cuts for each number of answers.
#include <math.h>

#include "core/sizes.h"
#include "core/split_mix.h"
#include "policy/study/band.h"

static hunch_status check_target(const hn_study *study, const char *name, double target,
                                 size_t label, hunch_error *error) {
    size_t count = 0;
    for (size_t i = 0; i < study->count; i++) {
        count += study->cases[i].truth.label == label;
    }
    if (target > 0 && hn_rank_for(target, count) == 0) {
        return hn_invalid(
            error, "a %s of %s needs at least %.0f cases of \"%s\", and the table has %zu", name,
            hn_format_number(target, 0).text, fmax(ceil(target / (1 - target) - 1e-6), 1),
            study->model->labels[label], count);
    }
    return HUNCH_OK;
}

hunch_status hn_targets_check(const hn_study *study, hn_targets targets, hunch_error *error) {
    if (study->model->head.multilabel) { // One that is too rare is never negative.
        return HUNCH_OK;
    }
    if (study->model->label_count != 2) {
        return hn_invalid(error, "a sensitivity needs a model with two labels, and this has %zu",
                          study->model->label_count);
    }
    HN_TRY(check_target(study, "sensitivity", targets.sensitivity, 1, error));
    return check_target(study, "specificity", targets.specificity, 0, error);
}

typedef struct tuning {
    const hn_study *study;
    size_t decision;
    size_t stages;
    size_t order;
    int *truths;       // [cases]
    double *positives; // [stages][cases]
    double *costs;     // [cases] Of the answers that the policy ended with.
    double *sorted;    // [cases]
} tuning;

static hn_sample sample_at(const tuning *t, size_t stage) {
    return (hn_sample){t->study->count, t->positives + stage * t->study->count, t->truths,
                       t->sorted};
}

static void play_to_the_end(void *context, size_t thread, size_t index) {
    const tuning *t = context;
    hunch_session *session = hn_study_start(t->study, thread, index);
    while (hn_study_ask(session)) {
    }
    t->positives[index] = hn_positive_probability(session, t->decision);
    t->truths[index] = hn_truth_of(session->model, session->truth, t->decision);
    t->costs[index] = hunch_session_critical(session) == HUNCH_NOT_FOUND
                          ? hunch_session_spent(session)
                          : session->budget;
}

// Answers come in the policy's order, but a small budget buys the cheap ones first, and a handover
// or "cannot tell" leaves any. The cuts hold for all three.
enum {
    BY_POLICY,
    CHEAPEST_FIRST,
    AT_RANDOM,
    ORDER_COUNT
};

static size_t next_question(const tuning *t, hunch_session *session, size_t index) {
    size_t next = t->order == BY_POLICY ? hn_rollout_next(session) : HUNCH_NOT_FOUND;
    const bool chosen = next != HUNCH_NOT_FOUND;
    const size_t count = session->model->question_count;
    double least = INFINITY;
    for (size_t q = 0; !chosen && q < count; q++) {
        const double place = t->order == CHEAPEST_FIRST
                                 ? session->policy->costs[q]
                                 : (double)hn_split_mix(0, index * count + q);
        if (hn_session_is_open(session, q) && place < least) {
            least = place;
            next = q;
        }
    }
    return next;
}

// A case that runs out of answers counts with its last probability.
static void play_stages(void *context, size_t thread, size_t index) {
    const tuning *t = context;
    hunch_session *session = hn_study_start(t->study, thread, index);
    hunch_session_set_budget(session, HN_POLICY_LARGEST, NULL);
    for (size_t stage = 0; stage < t->stages; stage++) {
        for (size_t q = 0; hn_session_knowledge(session).count < stage &&
                           (q = next_question(t, session, index)) != HUNCH_NOT_FOUND;) {
            hn_session_take(session,
                            (hunch_step){.question = q, .answer = session->truth.answers[q]});
        }
        t->positives[stage * t->study->count + index] =
            hn_positive_probability(session, t->decision);
    }
}

// Without a specificity, the stages may raise as many false alarms as the threshold does.
static hn_ranks set_threshold(const tuning *t, hn_cuts *cuts, hn_targets targets) {
    const size_t positives = hn_sample_sort(sample_at(t, 0), 1);
    const size_t negatives = hn_sample_sort(sample_at(t, 0), 0);
    hn_ranks r = {hn_rank_for(targets.sensitivity, positives),
                  targets.specificity > 0 ? hn_rank_for(targets.specificity, negatives) : 1};
    const hn_range band = hn_find_band(sample_at(t, 0), r);
    const hunch_threshold old = cuts->threshold;
    cuts->threshold = (hunch_threshold){band.low, band.low, fmax(band.low, band.high)};
    if (r.missed == 0) {
        hunch_error warning;
        hn_error_set(
            &warning, HUNCH_OK,
            "\"%s\" is true of too few cases for that sensitivity, so it is never negative",
            t->study->model->labels[t->decision]);
        hn_progress_warn(t->study->progress, warning.message);
    } else if (targets.specificity == 0) {
        const bool had_band = old.refer_low < old.refer_high;
        cuts->threshold.refer_low = had_band ? fmin(band.low, old.refer_low) : band.low;
        cuts->threshold.refer_high = had_band ? fmax(band.low, old.refer_high) : band.low;
        while (r.false_alarms < negatives &&
               t->sorted[negatives - r.false_alarms - 1] >= cuts->threshold.refer_high) {
            r.false_alarms++;
        }
    }
    cuts->stages = (hn_stages){.count = t->stages, .threshold_from = INFINITY};
    for (size_t i = 0; i < t->study->count; i++) {
        cuts->stages.threshold_from = fmin(cuts->stages.threshold_from, t->costs[i]);
    }
    return r;
}

static void tune_decision(tuning *t, hn_cuts *own, hn_targets targets, hn_stage *progress) {
    const hn_study *study = t->study;
    hn_study_each(study, *progress, study->count, play_to_the_end, t);
    progress->round++;
    const hn_ranks r = set_threshold(t, own, targets);
    for (t->order = 0; t->order < ORDER_COUNT; t->order++, progress->round++) {
        hn_study_each(study, *progress, study->count, play_stages, t);
        for (size_t stage = 0; stage < t->stages; stage++) {
            const hn_range band = hn_find_band(sample_at(t, stage), r);
            hn_range *cuts = &own->stages.cuts[stage];
            cuts->low = t->order == 0 ? band.low : fmin(cuts->low, band.low);
            cuts->high = fmax(cuts->high, band.high);
        }
    }
    for (hn_range *cuts = own->stages.cuts; cuts < own->stages.cuts + t->stages; cuts++) {
        cuts->high = fmax(cuts->low, cuts->high);
    }
}

static hunch_status tune(hn_study *study, hunch_policy *policy, hn_targets targets,
                         hn_arena *scratch, hunch_error *error) {
    tuning t = {study, .stages = hn_least(study->model->question_count + 1, HN_MOST_STAGES)};
    HN_TRY(HN_ALLOC(scratch, t.positives, t.stages * study->count, error));
    HN_TRY(HN_ALLOC(scratch, t.truths, study->count, error));
    HN_TRY(HN_ALLOC(scratch, t.costs, study->count, error));
    HN_TRY(HN_ALLOC(scratch, t.sorted, study->count, error));
    HN_TRY(hn_study_deal(study, policy, error));
    hn_study_draw(study, policy, 0);
    const size_t decisions = hn_decision_count(study->model);
    hn_stage progress = {"Choosing the cuts", 0, decisions * (1 + ORDER_COUNT)};
    for (t.decision = 0; t.decision < decisions; t.decision++) {
        tune_decision(&t, &policy->cuts[t.decision], targets, &progress);
    }
    return HUNCH_OK;
}

hunch_status hn_tune_threshold(hn_study *study, hunch_policy *policy, hn_targets targets,
                               hunch_error *error) {
    HN_TRY(hn_targets_check(study, targets, error));
    hn_arena scratch = {0};
    const hunch_status status = tune(study, policy, targets, &scratch, error);
    hn_arena_free(&scratch);
    return status;
}
