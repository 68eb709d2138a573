#include "policy/maths/evidence.h"

#include <math.h>
#include <string.h>

#include "policy/maths/chain.h"
#include "policy/maths/head.h"
#include "policy/maths/vector.h"

hunch_status hn_evidence_create(hn_evidence *e, hn_arena *arena, hunch_error *error) {
    const hunch_model *model = e->model;
    const size_t concepts = model->concept_count;
    const size_t depth = concepts + HUNCH_MAX_OPTIONS;
    HN_TRY(HN_ALLOC(arena, e->scales, concepts, error));
    HN_TRY(HN_ALLOC(arena, e->seen, concepts, error));
    HN_TRY(HN_ALLOC(arena, e->whites, concepts * model->label_count, error));
    HN_TRY(HN_ALLOC(arena, e->chances, model->label_count, error));
    HN_TRY(HN_ALLOC(arena, e->said, concepts, error));
    HN_TRY(HN_ALLOC(arena, e->rows, concepts * (model->label_count + concepts), error));
    HN_TRY(HN_ALLOC(arena, e->leading, depth * HN_CONTENDERS, error));
    HN_TRY(HN_ALLOC(arena, e->misfits, model->label_count, error));
    HN_TRY(HN_ALLOC(arena, e->products, model->label_count, error));
    return HN_ALLOC(arena, e->factors, HUNCH_MAX_OPTIONS * depth, error);
}

// A concept's variance is hn_answer_variance, averaged over the labels as the image has them.
void hn_evidence_start(hn_evidence *e, const float *concepts, const float *outputs) {
    const hunch_model *model = e->model;
    const size_t label = hn_head_label(model, outputs);
    const size_t labels = model->label_count;
    float *p = e->misfits;
    for (size_t y = 0; y < labels; y++) {
        const double behind =
            hn_head_logit(model, outputs, y) - hn_head_logit(model, outputs, label);
        e->products[y] = (float)fmax(behind / hn_head_temperature(model), -30);
    }
    hn_exp(p, e->products, 0, 1, labels);
    const float total = (float)hn_sum_exp(e->products, 0, 1, labels);
    for (size_t c = 0; c < model->concept_count; c++) {
        const float *means = e->weighing->answers.means + c * labels;
        hn_multiply(e->products, p, means, labels);
        const float variance = hn_dot(p, means, labels) - hn_dot(e->products, means, labels);
        e->scales[c] = 1 / sqrtf(variance / total + HN_LEAST_VARIANCE);
    }
    for (const hunch_question *q = model->questions; q < model->questions + model->question_count;
         q++) {
        hn_concept_probabilities(q, concepts + q->first_concept, e->seen + q->first_concept);
    }
    e->count = 0;
    e->focused = false;
}

static size_t row_width(const hunch_model *model) {
    return model->label_count + model->concept_count;
}

// 1 / L's diagonal, from what elimination has left of the concept's own variance.
static float inverse_root(const hn_evidence *e, size_t concept, hunch_certainty certainty,
                          float left) {
    const float whole = e->weighing->answers.covariance[concept * (e->model->concept_count + 1)];
    const double weight = e->weighing->certainty[certainty];
    const double doubt = ((double)whole + HN_LEAST_SPREAD) * (1 - weight);
    const double spread = (left > 0 ? left : 0) + HN_LEAST_SPREAD;
    return (float)sqrt(weight / (weight * spread + (doubt > 0 ? doubt : 0)));
}

static void eliminate(hn_evidence *e, size_t index) {
    const hunch_model *model = e->model;
    const hn_answer_model *answers = &e->weighing->answers;
    const size_t labels = model->label_count;
    const size_t width = row_width(model);
    hn_said *said = &e->said[index];
    const size_t c = said->concept;
    float *row = e->rows + index * width;
    memcpy(row, answers->means + c * labels, labels * sizeof *row);
    hn_scale(row, e->scales[c], labels);
    memcpy(row + labels, answers->covariance + c * model->concept_count,
           model->concept_count * sizeof *row);
    hn_evidence_factors(e, c, index, e->factors);
    hn_add_rows(row, e->factors, e->rows, index, width);
    said->inverse_root = inverse_root(e, c, said->certainty, row[labels + c]);
    hn_scale(row, said->inverse_root, width);
}

// Lists the answered concepts, and redoes the rows from the first that differs. An intervention is
// no evidence: it acts through the head.
static void take_answers(hn_evidence *e, const hunch_step *supposed) {
    size_t sound = e->count;
    e->count = 0;
    for (size_t q = 0; q < e->model->question_count; q++) {
        const hunch_step *step = supposed && supposed->question == q ? supposed : e->steps[q];
        if (!step || step->intervention || step->answer.cannot_tell) {
            continue;
        }
        const hunch_question *question = &e->model->questions[q];
        for (size_t i = 0; i < question->concept_count; i++, e->count++) {
            hn_said *said = &e->said[e->count];
            const size_t concept = question->first_concept + i;
            if (e->count >= sound || said->concept != concept ||
                said->certainty != step->answer.certainty) {
                sound = 0;
                *said = (hn_said){q, concept, .certainty = step->answer.certainty};
                eliminate(e, e->count);
            }
            said->value = hn_answer_said(question, step->answer.options, i);
        }
    }
    e->focused = false;
}

// From minus twice log P(answers | y) to the head's logits.
static float logit_scale(const hn_evidence *e) {
    return (float)(e->trust * hn_head_temperature(e->model));
}

static bool is_chain(const hn_evidence *e) {
    return e->weighing->likelihood == HN_LIKELIHOOD_CHAIN;
}

static void add_normal_misfits(hn_evidence *e) {
    const hunch_model *model = e->model;
    const size_t labels = model->label_count;
    for (size_t j = 0; j < e->count; j++) {
        hn_said *said = &e->said[j];
        float left = said->value * e->scales[said->concept];
        for (size_t i = 0; i < j; i++) {
            left -= e->rows[i * row_width(model) + labels + said->concept] * e->said[i].white;
        }
        said->white = left * said->inverse_root;
        hn_add_squares(e->misfits, e->rows + j * row_width(model), said->white, labels);
    }
}

void hn_evidence_weigh(hn_evidence *e, const hunch_step *supposed, float *offsets) {
    const hunch_model *model = e->model;
    const size_t labels = model->label_count;
    take_answers(e, supposed);
    memset(e->misfits, 0, labels * sizeof *e->misfits);
    (is_chain(e) ? hn_chain_add_misfits : add_normal_misfits)(e);
    hn_scale(e->misfits, -logit_scale(e) / 2, labels);
    hn_saturate(e->misfits, e->misfits, labels);
    hn_head_add_logits(model, e->misfits, offsets);
}

// Where the likeliest labels leave out much of the probability, as in a description, the later
// contenders give way to evenly spaced draws from all that remains.
static void spread_contenders(hn_evidence *e, const float *outputs) {
    float *p = e->products;
    hn_head_probabilities(e->model, outputs, p);
    double rest = 1;
    size_t i = 0;
    for (; i < HN_CONTENDERS; i++) {
        float *own = &p[e->contenders[i].label];
        if (i >= HN_LEADERS && *own * (double)(HN_CONTENDERS - i) < rest && rest > 1e-3) {
            break;
        }
        e->contenders[i].probability = *own;
        rest -= *own;
        *own = 0;
    }
    const double share = rest / fmax((double)(HN_CONTENDERS - i), 1);
    double gathered = share / 2;
    for (size_t y = 0; y < e->model->label_count && i < HN_CONTENDERS; y++) {
        gathered += p[y];
        if (gathered >= share) {
            e->contenders[i++] = (hunch_prediction){.label = y, .probability = share};
            gathered -= share;
        }
    }
    e->contender_count = i;
}

void hn_evidence_focus(hn_evidence *e, const float *outputs) {
    if (e->contender_count == HN_CONTENDERS) {
        spread_contenders(e, outputs);
    }
    take_answers(e, NULL);
    for (size_t j = 0; j < e->count; j++) {
        const float *row = e->rows + j * row_width(e->model);
        for (size_t i = 0; i < e->contender_count; i++) {
            e->leading[j * HN_CONTENDERS + i] = row[e->contenders[i].label];
        }
    }
    e->focused = true;
}

// Carries the elimination on through the question's concepts, for the contenders' columns only.
void hn_evidence_distances(hn_evidence *e, size_t question, hn_distances distances) {
    const hunch_model *model = e->model;
    const hunch_question *asked = &model->questions[question];
    const hn_answer_model *answers = &e->weighing->answers;
    const size_t depth = e->count + asked->concept_count;
    float inverse_roots[HUNCH_MAX_OPTIONS];
    memset(distances, 0, sizeof(hn_distances));
    for (size_t k = 0; k < asked->concept_count; k++) {
        const size_t c = asked->first_concept + k;
        const size_t above = e->count + k;
        const float *covariance = answers->covariance + c * model->concept_count;
        float *factors = e->factors + k * depth;
        hn_evidence_factors(e, c, e->count, factors);
        for (size_t j = 0; j < k; j++) {
            const float shared = hn_dot(factors, e->factors + j * depth, e->count + j);
            factors[e->count + j] = (shared - covariance[c - k + j]) * inverse_roots[j];
        }
        inverse_roots[k] = inverse_root(e, c, HUNCH_CERTAINTY_UNSTATED,
                                        covariance[c] - hn_dot(factors, factors, above));

        const float *means = answers->means + c * model->label_count;
        float *row = e->leading + above * HN_CONTENDERS;
        for (size_t i = 0; i < e->contender_count; i++) {
            row[i] = means[e->contenders[i].label] * e->scales[c];
        }
        hn_add_rows(row, factors, e->leading, above, HN_CONTENDERS);
        hn_scale(row, inverse_roots[k], HN_CONTENDERS);
        for (size_t i = 0; i < e->contender_count; i++) {
            for (size_t j = 0; j < HN_CONTENDERS; j++) {
                distances[i][j] += (row[i] - row[j]) * (row[i] - row[j]);
            }
        }
    }
    hn_scale(distances[0], (float)e->trust, HN_CONTENDERS * HN_CONTENDERS);
}

// The lead is linear in the values, with the slopes L⁻ᵀ L⁻¹ (means of label − means of rival).
static void find_normal_weights(hn_evidence *e, size_t label, size_t rival, double *weights) {
    const hunch_model *model = e->model;
    float *slopes = e->factors;
    for (size_t j = e->count; j-- > 0;) {
        const hn_said *said = &e->said[j];
        const float *row = e->rows + j * row_width(model);
        float left = row[label] - row[rival];
        for (size_t i = j + 1; i < e->count; i++) {
            left -= row[model->label_count + e->said[i].concept] * slopes[i];
        }
        slopes[j] = left * said->inverse_root;

        const hunch_question *question = &model->questions[said->question];
        const float undecided = question->kind == HUNCH_KIND_GRADE
                                    ? hn_answer_share(question, question->mean)
                                    : hn_even_odds(question);
        weights[said->concept] = slopes[j] * e->scales[said->concept] * (said->value - undecided);
    }
}

void hn_evidence_weights(hn_evidence *e, size_t label, size_t rival, double *weights) {
    memset(weights, 0, e->model->concept_count * sizeof *weights);
    (is_chain(e) ? hn_chain_weights : find_normal_weights)(e, label, rival, weights);
    for (size_t j = 0; j < e->count; j++) {
        weights[e->said[j].concept] *= logit_scale(e);
    }
}
