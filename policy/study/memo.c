#include "policy/study/memo.h"

#include <math.h>

#include "core/split_mix.h"

enum {
    MOST_FIGURES = 1 << 20,
    QUESTION_KEYS = 1, // Seeds.
    CASE_KEYS = 2,
};

static size_t figure_count(const hunch_model *model) {
    return model->question_count + hn_mark_count(model);
}

hunch_status hn_memo_create(const hn_study *study, size_t thread, hn_arena *arena, hn_memo *memo,
                            hunch_error *error) {
    const size_t questions = study->model->question_count;
    *memo = (hn_memo){.study = study, .thread = thread, .slots = MOST_FIGURES};
    while (memo->slots * figure_count(study->model) > MOST_FIGURES) {
        memo->slots /= 2;
    }
    HN_TRY(HN_ALLOC(arena, memo->asked, questions, error));
    HN_TRY(HN_ALLOC(arena, memo->is_open, questions, error));
    HN_TRY(HN_ALLOC(arena, memo->cpu, questions, error));
    HN_TRY(HN_ALLOC(arena, memo->keys, memo->slots, error));
    return HN_ALLOC(arena, memo->figures, memo->slots * figure_count(study->model), error);
}

void hn_memo_start(hn_memo *memo, size_t index) {
    const hunch_session *session = hn_study_start(memo->study, memo->thread, index);
    memo->depth = 0;
    memo->key = hn_split_mix(CASE_KEYS, index);
    for (size_t q = 0; q < memo->study->model->question_count; q++) {
        memo->is_open[q] = true;
        memo->cpu[q] = hn_cpu(session, q);
    }
}

// A set's key is the exclusive or of its questions' keys, so their order does not matter.
static void toggle(hn_memo *memo, size_t question) {
    memo->is_open[question] = !memo->is_open[question];
    memo->key ^= hn_split_mix(QUESTION_KEYS, question);
}

void hn_memo_ask(hn_memo *memo, size_t question) {
    toggle(memo, memo->asked[memo->depth++] = question);
}

void hn_memo_undo(hn_memo *memo) {
    toggle(memo, memo->asked[--memo->depth]);
}

// Gives the session the same set of answers.
static hunch_session *catch_up(const hn_memo *memo) {
    hunch_session *session = memo->study->players[memo->thread].session;
    size_t shared = 0;
    while (shared < session->step_count && !memo->is_open[session->steps[shared].question]) {
        shared++;
    }
    while (session->step_count > shared) {
        hunch_session_undo(session);
    }
    for (size_t i = 0; i < memo->depth; i++) {
        if (hn_session_is_open(session, memo->asked[i])) {
            hn_study_reveal(session, memo->asked[i]);
        }
    }
    return session;
}

static double *figures_of(const hn_memo *memo) {
    const size_t count = figure_count(memo->study->model);
    const size_t slot = memo->key & (memo->slots - 1);
    double *figures = memo->figures + slot * count;
    if (memo->keys[slot] != memo->key) {
        memo->keys[slot] = memo->key;
        for (size_t i = 0; i < count; i++) {
            figures[i] = NAN;
        }
    }
    return figures;
}

double hn_memo_cis(hn_memo *memo, size_t question) {
    double *cis = &figures_of(memo)[question];
    if (isnan(*cis)) {
        hunch_session *session = catch_up(memo);
        *cis = hn_cis(session, question, session->policy->cis);
    }
    return *cis;
}

void hn_memo_mark(hn_memo *memo, float *marks) {
    const size_t count = hn_mark_count(memo->study->model);
    double *kept = &figures_of(memo)[memo->study->model->question_count];
    const bool known = !isnan(*kept);
    if (!known) {
        hn_study_mark(memo->study, catch_up(memo), marks);
    }
    for (size_t i = 0; i < count; i++) {
        kept[i] = marks[i] = known ? (float)kept[i] : marks[i];
    }
}
