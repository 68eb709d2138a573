// Why a session predicts what it does, and what would change its mind.
#include <math.h>

#include "policy/maths/concepts.h"
#include "policy/maths/head.h"
#include "policy/session/session.h"

// The top label's logit less the runner-up's, or the value for regression.
static double lead(const hunch_session *session, const float *outputs, size_t runner_up) {
    const hunch_model *model = session->model;
    if (model->task == HUNCH_TASK_REGRESSION) {
        return outputs[0];
    }
    return hn_head_logit(model, outputs, session->label) - hn_head_logit(model, outputs, runner_up);
}

// What the head takes for a concept of this question when every answer is as likely as another.
static float undecided_input(const hunch_model *model, const hunch_question *question) {
    if (model->head.input != HN_HEAD_PROBABILITIES || question->kind == HUNCH_KIND_GRADE) {
        return 0;
    }
    return hn_even_odds(question);
}

// Keeps the `capacity` weightiest reasons in order, and returns how many there now are.
static size_t keep_reason(hunch_reason *reasons, size_t count, size_t capacity,
                          hunch_reason reason) {
    size_t place = count;
    for (; place > 0 && fabs(reason.weight) > fabs(reasons[place - 1].weight); place--) {
        if (place < capacity) {
            reasons[place] = reasons[place - 1];
        }
    }
    if (place < capacity) {
        reasons[place] = reason;
    }
    return count + (count < capacity);
}

size_t hunch_session_explain(hunch_session *session, hunch_reason *reasons, size_t capacity) {
    if (!hn_session_has_case(session)) {
        return 0;
    }
    const hunch_model *model = session->model;
    hunch_prediction top[2] = {0};
    hunch_session_top(session, top, HN_COUNT(top));
    const double now = lead(session, session->head_outputs, top[1].label);
    double *beside = session->probabilities;
    session->effect->credit(session, top[0].label, top[1].label, beside);
    size_t count = 0;
    for (size_t q = 0; q < model->question_count; q++) {
        const hunch_question *question = &model->questions[q];
        const float undecided = undecided_input(model, question);
        for (size_t i = 0; i < question->concept_count; i++) {
            const size_t c = question->first_concept + i;
            const float *without = hn_session_suppose_inputs(session, c, &undecided, 1);
            const double weight = now - lead(session, without, top[1].label) + beside[c];
            if (model->task == HUNCH_TASK_REGRESSION ? weight != 0 : weight > 0) {
                count = keep_reason(reasons, count, capacity, (hunch_reason){c, weight});
            }
        }
    }
    return count;
}

enum {
    NAMED = 4, // The leading labels that a question's reason may name.
};

bool hunch_session_separates(hunch_session *session, size_t question, size_t labels[2]) {
    const hunch_question *asked = hunch_model_question(session->model, question);
    if (!hn_session_has_case(session) || !asked ||
        hn_check_answerable(session->model, asked, NULL) != HUNCH_OK) {
        return false;
    }
    hunch_prediction top[NAMED];
    const size_t count = hunch_session_top(session, top, NAMED);
    hn_distances swings = {0};
    session->effect->part(session, question, top, count, swings);
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1; j < count; j++) {
            const double merit = top[i].probability * top[j].probability * swings[i][j];
            if (merit > most) {
                most = merit;
                labels[0] = top[i].label;
                labels[1] = top[j].label;
            }
        }
    }
    return most > 0;
}

// The chance of an answer, with no option's share counted as less than `least`.
static double answer_chance(const hunch_session *session, size_t question, uint64_t options,
                            double least) {
    const hunch_question *asked = &session->model->questions[question];
    const double *chances = session->chances[question];
    if (asked->kind != HUNCH_KIND_ANY) {
        return fmax(chances[__builtin_ctzll(options)], least);
    }
    double chance = 1;
    for (size_t i = 0; i < asked->option_count; i++) {
        chance *= fmax((options >> i) & 1 ? chances[i] : 1 - chances[i], least);
    }
    return chance;
}

typedef struct flip_search {
    hunch_session *session;
    hunch_flip *best;
    double merit; // The best one's, or 0.
} flip_search;

static void try_answer(flip_search *search, size_t question, uint64_t options) {
    // Among answers that the backbone rules out, the floor prefers the one with fewest surprises.
    hunch_session *session = search->session;
    const double merit = answer_chance(session, question, options, 1e-12);
    if (merit <= search->merit) {
        return;
    }
    const hunch_answer answer = {.options = options};
    const float *outputs = hn_session_suppose(session, question, answer);
    if (hn_head_label(session->model, outputs) != session->label) {
        search->merit = merit;
        *search->best = (hunch_flip){
            .question = question,
            .answer = answer,
            .chance = answer_chance(session, question, options, 0),
            .prediction = hn_head_prediction(session->model, outputs),
        };
        const hunch_step supposed = {.question = question, .answer = answer};
        search->best->prediction.probability *=
            hn_session_exclusion(session, session->trial_sums, &supposed).credit;
    }
}

static void try_joint_answers(flip_search *search, size_t question) {
    const size_t count = search->session->model->questions[question].option_count;
    const double *p = search->session->chances[question];
    uint64_t likeliest = 0;
    uint64_t doubtful = 0;
    for (size_t i = 0; i < count; i++) {
        size_t rank = 0;
        for (size_t j = 0; j < count; j++) {
            const double surer_by = fabs(p[i] - 0.5) - fabs(p[j] - 0.5);
            rank += surer_by > 0 || (surer_by == 0 && j < i);
        }
        likeliest |= (uint64_t)(p[i] > 0.5) << i;
        doubtful |= (uint64_t)(rank < HN_EXACT_OPTIONS) << i;
    }
    try_answer(search, question, likeliest);
    for (uint64_t subset = doubtful; subset; subset = (subset - 1) & doubtful) {
        try_answer(search, question, likeliest ^ subset);
    }
    for (size_t i = 0; i < count; i++) {
        try_answer(search, question, likeliest ^ (UINT64_C(1) << i));
    }
}

bool hunch_session_find_flip(hunch_session *session, hunch_flip *flip) {
    if (!hn_session_has_case(session) || session->model->task == HUNCH_TASK_REGRESSION) {
        return false;
    }
    const hunch_model *model = session->model;
    flip_search search = {.session = session, .best = flip};
    for (size_t q = 0; q < model->question_count; q++) {
        const hunch_question *question = &model->questions[q];
        if (hn_check_answerable(model, question, NULL) != HUNCH_OK) {
            continue;
        }
        if (question->kind == HUNCH_KIND_ANY) {
            try_joint_answers(&search, q);
            continue;
        }
        for (size_t i = 0; i < question->option_count; i++) {
            try_answer(&search, q, UINT64_C(1) << i);
        }
    }
    return search.merit > 0;
}
