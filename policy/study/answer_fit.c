// A table has few cases of each label, so a label's mean answer borrows from three sources:
//
//     mean(y, c) = the concept's own mean + slope × rate(y, c)     the same slope for all concepts
//                + w(c) · rates(y)                                 labels that look alike
//                + u(y, c)                                         the label's own cases
//
// Ideal answers give a slope of 1 and leave nothing for the rest, which is ridge regression.
#include "policy/study/answer_fit.h"

#include <math.h>
#include <string.h>

#include "policy/maths/vector.h"

// The prior variances of w · rates and of u, as shares of the variance of one answer.
#define ALIKE_VARIANCE 0.15F
#define OWN_VARIANCE 0.2F

enum {
    MOST_ITERATIONS = 100,
    FEWEST_ANSWERS = 30, // For a certainty to have a weight of its own.
};

static float rate_of(const hunch_model *model, const hunch_question *question, size_t label,
                     size_t concept) {
    return hn_answer_share(question,
                           model->fit.concept_rates.values[label * model->concept_count + concept]);
}

// The line through the answers against their rates

typedef struct moments {
    double count, rate, said, rate_rate, rate_said, said_said;
} moments;

typedef struct line {
    moments *concepts; // [concepts]
    size_t answers;
    double slope;
    double noise; // The variance that it leaves.
} line;

static void add_answer(const hunch_model *model, const hunch_question *question, size_t label,
                       uint64_t options, moments *concepts) {
    for (size_t i = 0; i < question->concept_count; i++) {
        moments *m = &concepts[question->first_concept + i];
        const double rate = rate_of(model, question, label, question->first_concept + i);
        const double said = hn_answer_said(question, options, i);
        *m = (moments){m->count + 1,
                       m->rate + rate,
                       m->said + said,
                       m->rate_rate + rate * rate,
                       m->rate_said + rate * said,
                       m->said_said + said * said};
    }
}

// Of the answers with this certainty, or of all if it is unstated.
static hunch_status fit_line(hn_sample sample, hunch_certainty certainty, hn_arena *scratch,
                             line *fit, hunch_error *error) {
    const hunch_model *model = sample.model;
    *fit = (line){0};
    HN_TRY(HN_ALLOC(scratch, fit->concepts, model->concept_count, error));
    for (size_t n = 0; n < sample.count; n++) {
        const hn_truth *truth = &sample.cases[n]->truth;
        for (size_t q = 0; q < model->question_count; q++) {
            const hunch_answer answer = truth->answers[q];
            if (!answer.cannot_tell && (!certainty || answer.certainty == certainty)) {
                add_answer(model, &model->questions[q], truth->label, answer.options,
                           fit->concepts);
                fit->answers++;
            }
        }
    }
    moments sum = {0};
    for (const moments *m = fit->concepts; m < fit->concepts + model->concept_count; m++) {
        const double count = fmax(m->count, 1);
        sum.count += m->count;
        sum.rate_rate += m->rate_rate - m->rate * m->rate / count;
        sum.rate_said += m->rate_said - m->rate * m->said / count;
        sum.said_said += m->said_said - m->said * m->said / count;
    }
    fit->slope = sum.rate_rate > 1e-6 ? fmin(fmax(sum.rate_said / sum.rate_rate, 0), 1) : 0;
    fit->noise = fmax(sum.said_said - fit->slope * sum.rate_said, 0) / fmax(sum.count, 1);
    return HUNCH_OK;
}

static hunch_status fit_certainty(hn_sample sample, hn_arena *scratch, double *weights,
                                  hunch_error *error) {
    for (size_t i = 0; i < HN_CERTAINTY_COUNT; i++) {
        line fit;
        HN_TRY(fit_line(sample, (hunch_certainty)i, scratch, &fit, error));
        const double clarity =
            fit.slope * fit.slope / (fit.noise + HN_LEAST_SPREAD * HN_LEAST_VARIANCE);
        weights[i] = i == 0 || fit.answers >= FEWEST_ANSWERS ? clarity : weights[0];
    }
    for (size_t i = HUNCH_CERTAINTY_PROBABLY; i >= HUNCH_CERTAINTY_GUESSING; i--) {
        weights[i] =
            fmin(weights[i], weights[i + 1]); // Doubt never makes an answer count for more.
    }
    const double most =
        fmax(weights[HUNCH_CERTAINTY_UNSTATED], weights[HUNCH_CERTAINTY_DEFINITELY]);
    for (size_t i = 0; i < HN_CERTAINTY_COUNT; i++) {
        weights[i] = most > 0 ? round(100 * weights[i] / most) / 100 : 1;
    }
    return HUNCH_OK;
}

hunch_status hn_fit_certainty(hn_sample sample, double weights[HN_CERTAINTY_COUNT],
                              hunch_error *error) {
    hn_arena scratch = {0};
    const hunch_status status = fit_certainty(sample, &scratch, weights, error);
    hn_arena_free(&scratch);
    return status;
}

// The means

// Ridge regression in its kernel form, K = ALIKE_VARIANCE × X Xᵀ + OWN_VARIANCE × I, where X is the
// rates about their means, scaled so that the mean diagonal of X Xᵀ is 1.
typedef struct ridge {
    size_t labels, concepts;
    float *by_label, *by_concept; // X and its transpose.
    float *weights;               // [concepts]
    float *roots;                 // [labels] The square root of the number of answers.
    float *residual, *direction, *scaled, *image, *effects; // [labels]
} ridge;

static hunch_status make_ridge(const hunch_model *model, hn_arena *scratch, ridge *r,
                               hunch_error *error) {
    const size_t labels = model->label_count;
    const size_t concepts = model->concept_count;
    *r = (ridge){.labels = labels, .concepts = concepts};
    HN_TRY(HN_ALLOC(scratch, r->by_label, labels * concepts, error));
    HN_TRY(HN_ALLOC(scratch, r->by_concept, labels * concepts, error));
    HN_TRY(HN_ALLOC(scratch, r->weights, concepts, error));
    float **vectors[] = {&r->roots,  &r->residual, &r->direction,
                         &r->scaled, &r->image,    &r->effects};
    for (size_t i = 0; i < HN_COUNT(vectors); i++) {
        HN_TRY(HN_ALLOC(scratch, *vectors[i], labels, error));
    }
    const hunch_question *question = model->questions;
    for (size_t c = 0; c < concepts; c++) {
        question += c == question->first_concept + question->concept_count;
        double mean = 0;
        for (size_t y = 0; y < labels; y++) {
            mean += rate_of(model, question, y, c) / (double)labels;
        }
        for (size_t y = 0; y < labels; y++) {
            r->by_label[y * concepts + c] = r->by_concept[c * labels + y] =
                rate_of(model, question, y, c) - (float)mean;
        }
    }
    const float length = hn_dot(r->by_label, r->by_label, labels * concepts) / (float)labels;
    hn_scale(r->by_label, ALIKE_VARIANCE / fmaxf(length, 1e-3F), labels * concepts);
    return HUNCH_OK;
}

// image = K × scaled
static void apply_kernel(const ridge *r) {
    memset(r->weights, 0, r->concepts * sizeof *r->weights);
    hn_add_rows(r->weights, r->scaled, r->by_label, r->labels, r->concepts);
    memcpy(r->image, r->scaled, r->labels * sizeof *r->image);
    hn_scale(r->image, OWN_VARIANCE, r->labels);
    hn_add_rows(r->image, r->weights, r->by_concept, r->concepts, r->labels);
}

// Solves (N K N + I) b = residual by conjugate gradients, where N is `roots` on the diagonal, and
// gives effects = K N b.
static void solve(const ridge *r) {
    const size_t labels = r->labels;
    memcpy(r->direction, r->residual, labels * sizeof *r->direction);
    memset(r->effects, 0, labels * sizeof *r->effects);
    float left = hn_dot(r->residual, r->residual, labels);
    const float enough = left * 1e-6F + 1e-8F;
    for (int i = 0; i < MOST_ITERATIONS && left > enough; i++) {
        hn_multiply(r->scaled, r->roots, r->direction, labels);
        apply_kernel(r);
        const float step = left / (hn_dot(r->scaled, r->image, labels) +
                                   hn_dot(r->direction, r->direction, labels));
        for (size_t y = 0; y < labels; y++) {
            r->effects[y] += step * r->image[y];
            r->residual[y] -= step * (r->roots[y] * r->image[y] + r->direction[y]);
        }
        const float before = left;
        left = hn_dot(r->residual, r->residual, labels);
        hn_scale(r->direction, left / before, labels);
        hn_add(r->direction, r->residual, labels);
    }
}

static void fit_means(hn_sample sample, const line *fit, const ridge *r, size_t q, size_t i,
                      float *means) {
    const hunch_question *question = &sample.model->questions[q];
    const size_t c = question->first_concept + i;
    const moments *m = &fit->concepts[c];
    const double intercept =
        m->count > 0 ? (m->said - fit->slope * m->rate) / m->count : (1 - fit->slope) / 2;
    for (size_t y = 0; y < r->labels; y++) {
        means[y] = (float)(intercept + fit->slope * rate_of(sample.model, question, y, c));
        r->roots[y] = r->residual[y] = 0;
    }
    for (size_t n = 0; n < sample.count; n++) {
        const hn_truth *truth = &sample.cases[n]->truth;
        if (!truth->answers[q].cannot_tell) {
            r->roots[truth->label]++;
            r->residual[truth->label] +=
                hn_answer_said(question, truth->answers[q].options, i) - means[truth->label];
        }
    }
    for (size_t y = 0; y < r->labels; y++) {
        r->roots[y] = sqrtf(r->roots[y]);
        r->residual[y] /= fmaxf(r->roots[y], 1);
    }
    solve(r);
    for (size_t y = 0; y < r->labels; y++) {
        means[y] = fminf(fmaxf(means[y] + r->effects[y], 0), 1);
    }
}

// The covariance

// Each value less its mean, in units of its spread. "Cannot tell" gives 0.
static void find_departures(const hunch_model *model, const hn_truth *truth, const float *means,
                            float *departures) {
    for (size_t q = 0; q < model->question_count; q++) {
        const hunch_question *question = &model->questions[q];
        const hunch_answer answer = truth->answers[q];
        for (size_t i = 0; i < question->concept_count; i++) {
            const size_t c = question->first_concept + i;
            const float mean = means[c * model->label_count + truth->label];
            departures[c] = answer.cannot_tell
                                ? 0
                                : (hn_answer_said(question, answer.options, i) - mean) /
                                      sqrtf(hn_answer_variance(mean));
        }
    }
}

// Scaling each row and column by its own count keeps the matrix positive. One imagined case with a
// variance of 1 serves for a question that nobody answered.
static void fit_covariance(hn_sample sample, const line *fit, float *departures,
                           hn_answer_model *answers) {
    const size_t concepts = sample.model->concept_count;
    float *covariance = answers->covariance;
    memset(covariance, 0, concepts * concepts * sizeof *covariance);
    for (size_t n = 0; n < sample.count; n++) {
        find_departures(sample.model, &sample.cases[n]->truth, answers->means, departures);
        for (size_t c = 0; c < concepts; c++) {
            hn_add_rows(covariance + c * concepts, &departures[c], departures, 1, concepts);
        }
    }
    for (size_t a = 0; a < concepts; a++) {
        covariance[a * concepts + a] += 1;
        for (size_t b = 0; b < concepts; b++) {
            covariance[a * concepts + b] /=
                (float)sqrt((fit->concepts[a].count + 1) * (fit->concepts[b].count + 1));
        }
    }
}

static hunch_status fit_answers(hn_sample sample, hn_arena *scratch, hn_answer_model *answers,
                                hunch_error *error) {
    const hunch_model *model = sample.model;
    line fit;
    ridge r;
    HN_TRY(fit_line(sample, HUNCH_CERTAINTY_UNSTATED, scratch, &fit, error));
    HN_TRY(make_ridge(model, scratch, &r, error));
    for (size_t q = 0; q < model->question_count; q++) {
        const size_t first = model->questions[q].first_concept;
        answers->told[q] = (float)((fit.concepts[first].count + 1) / (double)(sample.count + 1));
        for (size_t i = 0; i < model->questions[q].concept_count; i++) {
            fit_means(sample, &fit, &r, q, i, answers->means + (first + i) * model->label_count);
        }
    }
    fit_covariance(sample, &fit, r.weights, answers);
    answers->fitted = true;
    return HUNCH_OK;
}

hunch_status hn_fit_answers(hn_sample sample, hn_answer_model *answers, hunch_error *error) {
    hn_arena scratch = {0};
    const hunch_status status = fit_answers(sample, &scratch, answers, error);
    hn_arena_free(&scratch);
    return status;
}
