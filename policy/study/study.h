// A study: many sessions at once, on labelled cases and all cores.
//
// Threads only fill in results for items of their own, and sums are taken afterwards in order. So
// no result depends on the number of threads.
#ifndef HUNCH_POLICY_STUDY_STUDY_H
#define HUNCH_POLICY_STUDY_STUDY_H

#include "policy/study/costs.h"
#include "policy/study/metric.h"

// What one thread plays with.
typedef struct hn_player {
    hunch_policy *policy; // Its own copy, which it may edit.
    hunch_session *session;
} hn_player;

// The caller fills in the first part and calls hn_study_open.
typedef struct hn_study {
    const hunch_model *model;
    const hn_case *cases; // Of a table with its truth and outputs, or any selection of them.
    size_t count;
    const hn_case *answered; // Further cases with their truth alone, to learn how people answer.
    size_t answered_count;
    hn_metric metric; // It has passed hn_metric_check.
    hn_draws draws;
    size_t threads; // At least 1.
    hn_progress progress;

    struct pthreadpool *pool;
    hn_player *players; // [threads]

    // [cases] Once tuning has fitted an answer model, each case plays with one fitted without it.
    const hn_answer_model **held_out;
    hn_arena arena;
} hn_study;

// Close it whether or not this succeeds.
hunch_status hn_study_open(hn_study *study, hunch_error *error);
void hn_study_close(hn_study *study);

// Gives each player a new copy of the policy, and a session under it.
hunch_status hn_study_deal(hn_study *study, const hunch_policy *policy, hunch_error *error);

// Gives the players the costs and seed of one draw of the policy that was dealt.
void hn_study_draw(const hn_study *study, const hunch_policy *policy, size_t draw);

// Starts a case in a thread's session, and returns the session.
hunch_session *hn_study_start(const hn_study *study, size_t thread, size_t index);

// Plays one turn with the true answer, or returns false if the session has no question.
bool hn_study_ask(hunch_session *session);

// Gives a session the true answer to an open question, at no cost.
void hn_study_reveal(hunch_session *session, size_t question);

// How many marks all of its cases have: one column of them.
static inline size_t hn_study_marks(const hn_study *study) {
    return study->count * hn_mark_count(study->model);
}

// Where a case's marks lie among columns of them.
static inline float *hn_study_marks_at(const hn_study *study, float *marks, size_t column,
                                       size_t index) {
    return marks + (column * study->count + index) * hn_mark_count(study->model);
}

// Writes the study's metric's marks for the session's prediction.
void hn_study_mark(const hn_study *study, const hunch_session *session, float *marks);

// One of several equal rounds of work that share a progress bar. A NULL name reports nothing.
typedef struct hn_stage {
    const char *name;
    size_t round, rounds;
} hn_stage;

typedef void hn_task(void *context, size_t thread, size_t index);

// Runs the task for each index below `count`, on all threads.
void hn_study_each(const hn_study *study, hn_stage stage, size_t count, hn_task *task,
                   void *context);

// Writes the metric of each column of marks to `values`.
hunch_status hn_study_measure(const hn_study *study, const float *marks, size_t columns,
                              double *values, hunch_error *error);

#endif
