// The shortlist's tails, by split conformal prediction, for each number of answers.
//
// Of n cases, the limit is the ⌊(1 − coverage)(n + 1)⌋-th lowest tail of the true label. A new case
// like them then falls below it at most 1 − coverage of the time.
#include <math.h>
#include <stdlib.h>

#include "policy/study/tune.h"

typedef struct calibration {
    const hn_study *study;
    const hunch_policy *policy;
    size_t first;  // The index of the first case, for hn_tuning_start.
    float *tails;  // [HN_SHORTLIST_STEPS][cases] Infinite for a case that does not count.
    size_t *steps; // [cases]
} calibration;

static float tail_of(const hunch_session *session) {
    const size_t truth = session->truth.label;
    if (!hn_policy_allows(session->policy, truth) || !hn_shortlist_applies(session)) {
        return INFINITY;
    }
    return session->label == truth ? 1 : (float)fmin(hn_shortlist_tail(session, truth), 1);
}

// A case that runs out of budget counts with its last prediction.
static void play_case(void *context, size_t thread, size_t index) {
    const calibration *c = context;
    hunch_session *session = hn_tuning_start(c->study, c->policy, thread, c->first + index);
    const bool counts = c->first > 0 || session->view_count > 0;
    float tail = counts ? tail_of(session) : INFINITY;
    for (size_t i = 0; i < HN_SHORTLIST_STEPS; i++) {
        if (counts && i == session->step_count + 1 && hn_study_ask(session)) {
            tail = tail_of(session);
        }
        c->tails[i * c->study->count + index] = tail;
    }
    c->steps[index] = session->step_count;
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

// NaN if there are too few cases to leave any out. It is rounded down to three digits.
static double find_limit(float *tails, size_t count, double coverage) {
    qsort(tails, count, sizeof *tails, compare_floats);
    while (count > 0 && isinf(tails[count - 1])) {
        count--;
    }
    const size_t rank = (size_t)fmin((1 - coverage) * (double)(count + 1) + 1e-9, (double)count);
    if (rank == 0) {
        return NAN;
    }
    double least = tails[rank - 1];
    hn_parse_number(hn_format_number(least * 0.995, 3).text, &least);
    return least;
}

static hn_by_step calibrate(calibration *c, size_t round) {
    const size_t cases = c->study->count;
    c->first = round * cases;
    hn_study_each(c->study, (hn_stage){"Calibrating the shortlist", round, 2}, cases, play_case, c);
    hn_by_step limits = {.count = 1};
    for (size_t i = 0; i < cases; i++) {
        limits.count = c->steps[i] < limits.count ? limits.count : c->steps[i] + 1;
    }
    for (size_t i = 0; i < limits.count; i++) {
        limits.values[i] = find_limit(c->tails + i * cases, cases, c->policy->shortlist.coverage);
        limits.count = isnan(limits.values[i]) ? i : limits.count;
    }
    return limits;
}

hunch_status hn_tune_shortlist(hn_study *study, hunch_policy *policy, hn_arena *scratch,
                               hunch_error *error) {
    calibration c = {.study = study, .policy = policy};
    HN_TRY(HN_ALLOC(scratch, c.tails, HN_SHORTLIST_STEPS * study->count, error));
    HN_TRY(HN_ALLOC(scratch, c.steps, study->count, error));
    hn_shortlist tuned = {.coverage = policy->shortlist.coverage};
    tuned.limits[HN_SHORTLIST_TAILS] = calibrate(&c, 0);
    tuned.limits[HN_SHORTLIST_NO_IMAGE_TAILS] = calibrate(&c, 1);
    policy->shortlist = tuned;
    if (tuned.limits[HN_SHORTLIST_TAILS].count == 0) {
        hn_progress_warn(study->progress,
                         "too few cases to vouch for the shortlist's coverage, so there is none");
    }
    return HUNCH_OK;
}
