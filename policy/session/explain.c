// Why a session predicts what it does, and what would change its mind.
#include <math.h>

#include "policy/maths/concepts.h"
#include "policy/maths/head.h"
#include "policy/session/session.h"

// The top label's logit less the runner-up's, if labels compete, or the value for regression.
static double lead(const hunch_session *session, const float *outputs, size_t runner_up) {
    const hunch_model *model = session->model;
    if (model->task == HUNCH_TASK_REGRESSION) {
        return outputs[0];
    }
    if (model->task == HUNCH_TASK_MULTILABEL) {
        return outputs[session->label];
    }
    return hn_head_logit(model, outputs, session->label) - hn_head_logit(model, outputs, runner_up);
}

// A head on logits leans a little on every one, but a concept whose probability is nearer than this
// to the usual is no reason that a person could check.
#define LEAST_DEPARTURE 0.1

// What the head takes for a concept of which nothing is known. Where it has an answer beside the
// logit, the answer is what people are shown, and so only that is taken away.
static float undecided_input(const hunch_session *session, const hunch_question *question,
                             size_t concept) {
    const hunch_model *model = session->model;
    if (model->head.input == HN_HEAD_LOGITS_AND_ANSWERS) {
        const hunch_step *step = session->step_of[question - model->questions];
        return step && !step->answer.cannot_tell ? session->outputs[concept]
                                                 : hn_usual_output(model, question, concept);
    }
    if (model->head.input != HN_HEAD_PROBABILITIES || question->kind == HUNCH_KIND_GRADE) {
        return 0;
    }
    return hn_even_odds(question);
}

static bool stands_out(const hunch_session *session, const hunch_question *question,
                       size_t concept) {
    const hunch_model *model = session->model;
    if (model->head.input != HN_HEAD_LOGITS_AND_ANSWERS || question->kind == HUNCH_KIND_ONE) {
        return true;
    }
    const double usual = 1 / (1 + exp(-(double)hn_usual_output(model, question, concept)));
    return fabs(hunch_session_concept(session, concept) - usual) >= LEAST_DEPARTURE;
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
        for (size_t i = 0; !hunch_session_is_unseen(session, q) && i < question->concept_count;
             i++) {
            const size_t c = question->first_concept + i;
            const float undecided[HN_MAX_CONCEPT_INPUTS] = {undecided_input(session, question, c)};
            const float *without = hn_session_suppose_inputs(session, c, undecided, 1);
            const double weight = now - lead(session, without, top[1].label) + beside[c];
            if ((model->task == HUNCH_TASK_REGRESSION ? weight != 0 : weight > 0) &&
                stands_out(session, question, c)) {
                count = keep_reason(reasons, count, capacity, (hunch_reason){c, weight});
            }
        }
    }
    return count;
}

bool hunch_session_separates(hunch_session *session, size_t question, size_t labels[2]) {
    const hunch_question *asked = hunch_model_question(session->model, question);
    if (!hn_session_has_case(session) || !asked || session->model->head.multilabel ||
        hn_check_answerable(session->model, asked, NULL) != HUNCH_OK) {
        return false;
    }
    hunch_prediction top[HN_LEADERS];
    const size_t count = hunch_session_top(session, top, HN_LEADERS);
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

// The label that these outputs would give in place of the session's, or the first independent one
// that they would turn. Otherwise HUNCH_NOT_FOUND.
static size_t changed_label(const hunch_session *session, const float *outputs) {
    if (!session->model->head.multilabel) {
        const size_t label = hn_head_label(session->model, outputs);
        return label == session->label ? HUNCH_NOT_FOUND : label;
    }
    for (size_t y = 0; y < session->model->label_count; y++) {
        if ((outputs[y] >= 0) != (session->head_outputs[y] >= 0)) {
            return y;
        }
    }
    return HUNCH_NOT_FOUND;
}

static void try_answer(flip_search *search, size_t question, uint64_t options) {
    // Among answers that the backbone rules out, the floor prefers the one with fewest surprises.
    hunch_session *session = search->session;
    const double merit = answer_chance(session, question, options, 1e-12);
    if (merit <= search->merit) {
        return;
    }
    const hunch_answer answer = {.options = options};
    const float *outputs = hn_session_suppose(session, question, answer);
    const size_t label = changed_label(session, outputs);
    if (label != HUNCH_NOT_FOUND) {
        search->merit = merit;
        *search->best = (hunch_flip){
            .question = question,
            .answer = answer,
            .chance = answer_chance(session, question, options, 0),
            .prediction = {label, hn_head_shown(session->model, outputs, label)},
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
