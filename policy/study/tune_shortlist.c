// The shortlist's floors, by split conformal prediction, for each number of answers.
//
// Of n cases, the floor is the ⌊(1 − coverage)(n + 1)⌋-th lowest probability of the true label. A
// new case like them then falls below it at most 1 − coverage of the time.
#include <math.h>
#include <stdlib.h>

#include "policy/maths/head.h"
#include "policy/study/tune.h"

typedef struct calibration {
    const hn_study *study;
    const hunch_policy *policy;
    float *reaches; // [HN_SHORTLIST_FLOORS][cases] The highest floor that keeps the true label.
    size_t *steps;  // [cases]
} calibration;

static float reach_of(const hunch_session *session) {
    const size_t truth = session->truth.label;
    if (!hn_policy_allows(session->policy, truth)) {
        return INFINITY; // The policy is not meant for this case, which does not count.
    }
    return session->label == truth
               ? 1
               : (float)hn_head_probability(session->model, hn_session_outputs(session), truth,
                                            hn_head_temperature(session->model));
}

// A case that runs out of budget counts with its last prediction.
static void play_case(void *context, size_t thread, size_t index) {
    const calibration *c = context;
    hunch_session *session = hn_tuning_start(c->study, c->policy, thread, index);
    float reach = reach_of(session);
    for (size_t i = 0; i < HN_SHORTLIST_FLOORS; i++) {
        if (i == session->step_count + 1 && hn_study_ask(session)) {
            reach = reach_of(session);
        }
        c->reaches[i * c->study->count + index] = reach;
    }
    c->steps[index] = session->step_count;
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

// NaN if there are too few cases to leave any out. It is rounded down to three digits.
static double find_floor(float *reaches, size_t count, double coverage) {
    qsort(reaches, count, sizeof *reaches, compare_floats);
    while (count > 0 && isinf(reaches[count - 1])) {
        count--;
    }
    const size_t rank = (size_t)fmin((1 - coverage) * (double)(count + 1) + 1e-9, (double)count);
    if (rank == 0) {
        return NAN;
    }
    double least = reaches[rank - 1];
    hn_parse_number(hn_format_number(least < 1 ? least * 0.995 : 1, 3).text, &least);
    return least;
}

hunch_status hn_tune_shortlist(hn_study *study, hunch_policy *policy, hn_arena *scratch,
                               hunch_error *error) {
    calibration c = {.study = study, .policy = policy};
    HN_TRY(HN_ALLOC(scratch, c.reaches, HN_SHORTLIST_FLOORS * study->count, error));
    HN_TRY(HN_ALLOC(scratch, c.steps, study->count, error));
    hn_study_each(study, (hn_stage){"Calibrating the shortlist", 0, 1}, study->count, play_case,
                  &c);
    size_t most = 0;
    for (size_t i = 0; i < study->count; i++) {
        most = c.steps[i] > most ? c.steps[i] : most;
    }
    hn_shortlist *shortlist = &policy->shortlist;
    shortlist->floor_count = most + 1;
    for (size_t i = 0; i <= most; i++) {
        shortlist->floors[i] =
            find_floor(c.reaches + i * study->count, study->count, shortlist->coverage);
    }
    if (isnan(shortlist->floors[0])) {
        shortlist->floor_count = 0;
        hn_progress_warn(study->progress,
                         "too few cases to vouch for the shortlist's coverage, so there is none");
    }
    return HUNCH_OK;
}
