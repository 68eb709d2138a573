#include "policy/study/study.h"

#include <pthreadpool.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "core/threads.h"
#include "policy/rules/infogain.h"

hunch_status hn_study_open(hn_study *study, hunch_error *error) {
    study->threads = hn_threads_available(study->threads);
    study->players = calloc(study->threads, sizeof *study->players);
    study->pool = pthreadpool_create(study->threads);
    return study->players && study->pool ? HUNCH_OK : hn_out_of_memory(error);
}

static void dismiss_players(hn_study *study) {
    for (size_t i = 0; study->players && i < study->threads; i++) {
        hunch_session_free(study->players[i].session);
        hunch_policy_free(study->players[i].policy);
        study->players[i] = (hn_player){0};
    }
}

void hn_study_close(hn_study *study) {
    dismiss_players(study);
    free(study->players);
    pthreadpool_destroy(study->pool);
    study->players = NULL;
    study->pool = NULL;
    study->held_out = NULL;
    hn_arena_free(&study->arena);
}

hunch_status hn_study_deal(hn_study *study, const hunch_policy *policy, hunch_error *error) {
    dismiss_players(study);
    for (hn_player *player = study->players; player < study->players + study->threads; player++) {
        HN_TRY(hn_policy_copy(policy, &player->policy, error));
        HN_TRY(hunch_session_create(study->model, player->policy, &player->session, error));
    }
    return HUNCH_OK;
}

void hn_study_draw(const hn_study *study, const hunch_policy *policy, size_t draw) {
    for (size_t i = 0; i < study->threads; i++) {
        hn_draw(study->draws, draw, policy, study->players[i].policy);
    }
}

hunch_session *hn_study_start(const hn_study *study, size_t thread, size_t index) {
    hunch_session *session = study->players[thread].session;
    if (study->held_out) {
        hn_weighing_of(study->players[thread].policy)->answers = *study->held_out[index];
    }
    hn_case_start(&study->cases[index], session);
    hn_session_set_stream(session, index);
    return session;
}

bool hn_study_ask(hunch_session *session) {
    const size_t question = hn_rollout_next(session);
    return question != HUNCH_NOT_FOUND &&
           hunch_session_answer(session, question, session->truth.answers[question], NULL) ==
               HUNCH_OK;
}

void hn_study_reveal(hunch_session *session, size_t question) {
    hunch_session_intervene(session, question, session->truth.answers[question], NULL);
}

void hn_study_mark(const hn_study *study, const hunch_session *session, float *marks) {
    hn_metric_mark(study->metric, study->model, hn_session_outputs(session), session->truth, marks);
}

typedef struct job {
    hn_task *task;
    void *context;
    hn_progress progress;
    hn_stage stage;
    size_t count;
    atomic_size_t done;
} job;

static void report(const job *j, size_t done) {
    if (j->stage.name) {
        hn_progress_step(j->progress, j->stage.name, j->stage.round * j->count + done,
                         j->stage.rounds * j->count);
    }
}

static void run_item(void *context, size_t thread, size_t index) {
    job *j = context;
    if (thread == 0) { // The caller's own.
        report(j, j->done);
    }
    j->task(j->context, thread, index);
    j->done++;
}

void hn_study_each(const hn_study *study, hn_stage stage, size_t count, hn_task *task,
                   void *context) {
    job j = {.task = task,
             .context = context,
             .progress = study->progress,
             .stage = stage,
             .count = count};
    pthreadpool_parallelize_1d_with_thread(study->pool, run_item, &j, count,
                                           PTHREADPOOL_FLAG_YIELD_WORKERS);
    report(&j, count);
}

typedef struct measuring {
    const hn_study *study;
    const float *marks;
    uint32_t *orders; // [threads][cases]
    double *values;
} measuring;

static void measure_column(void *context, size_t thread, size_t column) {
    const measuring *m = context;
    const hn_study *study = m->study;
    const hn_marks marks = {study->model, study->cases, study->count,
                            m->marks + column * hn_study_marks(study),
                            m->orders + thread * hn_study_marks(study)};
    hn_metric_prepare(study->metric, marks);
    m->values[column] = hn_metric_value(study->metric, marks, NULL);
}

hunch_status hn_study_measure(const hn_study *study, const float *marks, size_t columns,
                              double *values, hunch_error *error) {
    measuring m = {.study = study, .marks = marks};
    m.values = values;
    m.orders = calloc(study->threads * hn_study_marks(study), sizeof *m.orders);
    if (!m.orders) {
        return hn_out_of_memory(error);
    }
    hn_study_each(study, (hn_stage){0}, columns, measure_column, &m);
    free(m.orders);
    return HUNCH_OK;
}
