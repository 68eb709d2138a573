// Choosing the threshold, and the cuts for each number of answers.
#include <math.h>
#include <stdlib.h>

#include "core/sizes.h"
#include "core/split_mix.h"
#include "policy/study/screening.h"

// A new case is equally likely to fall in each of the n + 1 gaps between n old ones. So a cut at
// the k-th worst of them fails it with a chance of k / (n + 1) at most. This is the largest such k.
static size_t rank_for(double target, size_t count) {
    return (size_t)fmin(floor((1 - target) * (double)(count + 1) + 1e-9), (double)count);
}

static hunch_status check_target(const hn_study *study, const char *name, double target,
                                 size_t label, hunch_error *error) {
    size_t count = 0;
    for (size_t i = 0; i < study->count; i++) {
        count += study->cases[i].truth.label == label;
    }
    if (target > 0 && rank_for(target, count) == 0) {
        return hn_invalid(
            error, "a %s of %s needs at least %.0f cases of \"%s\", and the table has %zu", name,
            hn_format_number(target, 0).text, fmax(ceil(target / (1 - target) - 1e-6), 1),
            study->model->labels[label], count);
    }
    return HUNCH_OK;
}

hunch_status hn_targets_check(const hn_study *study, hn_targets targets, hunch_error *error) {
    if (study->model->label_count != 2) {
        return hn_invalid(error, "a sensitivity needs a model with two labels, and this has %zu",
                          study->model->label_count);
    }
    HN_TRY(check_target(study, "sensitivity", targets.sensitivity, 1, error));
    return check_target(study, "specificity", targets.specificity, 0, error);
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Sorts the probabilities of the cases with this true label into `sorted`, and returns how many.
static size_t sort_cases(const hn_study *study, const double *positives, size_t label,
                         double *sorted) {
    size_t count = 0;
    for (size_t i = 0; i < study->count; i++) {
        if (study->cases[i].truth.label == label) {
            sorted[count++] = positives[i];
        }
    }
    qsort(sorted, count, sizeof *sorted, ascending);
    return count;
}

// A short number just beside `p`, on the side that `direction` (±1) gives. The gap is wider than
// the rounding that differs between CPUs, so a case that set a cut stays on its side of it.
static double beside(double p, double direction) {
    const double gap = fmax(1e-4 * fmin(p, 1 - p), 1e-15);
    const double wanted = fmin(fmax(p + direction * 2 * gap, 0), 1);
    double rounded = wanted;
    for (int digits = 1; digits <= 17; digits++) {
        hn_parse_number(hn_format_number(wanted, digits).text, &rounded);
        if (fabs(rounded - wanted) <= gap) {
            break;
        }
    }
    return rounded;
}

// How many of the worst cases of each label may lie past its cut, counting the one that sets it.
typedef struct ranks {
    size_t missed, false_alarms;
} ranks;

typedef struct tuning {
    const hn_study *study;
    size_t stages;
    size_t order;
    double *positives; // [stages][cases]
    double *costs;     // [cases] Of the answers that the policy ended with.
    double *sorted;    // [cases]
} tuning;

// Its low end may lie above its high one, where the labels are far apart.
static hn_range find_band(const tuning *t, const double *positives, ranks r) {
    sort_cases(t->study, positives, 1, t->sorted);
    const double low = beside(t->sorted[r.missed - 1], -1);
    const size_t count = sort_cases(t->study, positives, 0, t->sorted);
    return (hn_range){low, count ? beside(t->sorted[count - r.false_alarms], 1) : low};
}

static void play_to_the_end(void *context, size_t thread, size_t index) {
    const tuning *t = context;
    hunch_session *session = hn_study_start(t->study, thread, index);
    while (hn_study_ask(session)) {
    }
    t->positives[index] = hn_positive_probability(session);
    t->costs[index] = hunch_session_spent(session);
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
        t->positives[stage * t->study->count + index] = hn_positive_probability(session);
    }
}

// Without a specificity, the stages may raise as many false alarms as the threshold does.
static ranks set_threshold(const tuning *t, hunch_policy *policy, hn_targets targets) {
    const size_t negatives = sort_cases(t->study, t->positives, 0, t->sorted);
    ranks r = {rank_for(targets.sensitivity, t->study->count - negatives),
               targets.specificity > 0 ? rank_for(targets.specificity, negatives) : 1};
    const hn_range band = find_band(t, t->positives, r);
    const hunch_threshold old = policy->threshold;
    policy->threshold = (hunch_threshold){band.low, band.low, fmax(band.low, band.high)};
    if (targets.specificity == 0) {
        const bool had_band = old.refer_low < old.refer_high;
        policy->threshold.refer_low = had_band ? fmin(band.low, old.refer_low) : band.low;
        policy->threshold.refer_high = had_band ? fmax(band.low, old.refer_high) : band.low;
        while (r.false_alarms < negatives &&
               t->sorted[negatives - r.false_alarms - 1] >= policy->threshold.refer_high) {
            r.false_alarms++;
        }
    }
    policy->stages = (hn_stages){.count = t->stages, .threshold_from = INFINITY};
    for (size_t i = 0; i < t->study->count; i++) {
        policy->stages.threshold_from = fmin(policy->stages.threshold_from, t->costs[i]);
    }
    return r;
}

static hunch_status tune(hn_study *study, hunch_policy *policy, hn_targets targets,
                         hn_arena *scratch, hunch_error *error) {
    tuning t = {study, .stages = hn_least(study->model->question_count + 1, HN_MOST_STAGES)};
    HN_TRY(HN_ALLOC(scratch, t.positives, t.stages * study->count, error));
    HN_TRY(HN_ALLOC(scratch, t.costs, study->count, error));
    HN_TRY(HN_ALLOC(scratch, t.sorted, study->count, error));
    HN_TRY(hn_study_deal(study, policy, error));
    hn_study_draw(study, policy, 0);
    hn_stage progress = {"Choosing the cuts", 0, 1 + ORDER_COUNT};
    hn_study_each(study, progress, study->count, play_to_the_end, &t);
    const ranks r = set_threshold(&t, policy, targets);
    for (t.order = 0; t.order < ORDER_COUNT; t.order++) {
        progress.round++;
        hn_study_each(study, progress, study->count, play_stages, &t);
        for (size_t stage = 0; stage < t.stages; stage++) {
            const hn_range band = find_band(&t, t.positives + stage * study->count, r);
            hn_range *cuts = &policy->stages.cuts[stage];
            cuts->low = t.order == 0 ? band.low : fmin(cuts->low, band.low);
            cuts->high = fmax(cuts->high, band.high);
        }
    }
    for (hn_range *cuts = policy->stages.cuts; cuts < policy->stages.cuts + t.stages; cuts++) {
        cuts->high = fmax(cuts->low, cuts->high);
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
