#include "policy/study/calibrate.h"

#include <math.h>
#include <stdlib.h>

#include "policy/maths/concepts.h"
#include "policy/maths/head.h"

// Concepts

// The observations whose p lies from `low` to `high`.
typedef struct block {
    float low, high;
    double trues, count;
} block;

typedef struct observation {
    float p;
    bool truth;
} observation;

static int compare_observations(const void *a, const void *b) {
    const float first = ((const observation *)a)->p;
    const float second = ((const observation *)b)->p;
    return (first > second) - (first < second);
}

static size_t observe(const hunch_model *model, const hn_case *c, observation *seen) {
    size_t count = 0;
    for (size_t q = 0; q < model->question_count; q++) {
        const hunch_question *question = &model->questions[q];
        const hunch_answer answer = c->truth.answers[q];
        if (question->kind == HUNCH_KIND_GRADE || answer.cannot_tell) {
            continue;
        }
        double p[HUNCH_MAX_OPTIONS];
        hn_concept_probabilities(question, c->outputs + question->first_concept, p);
        for (size_t i = 0; i < question->concept_count; i++) {
            seen[count++] = (observation){(float)p[i], hn_answer_value(question, answer, i) > 0};
        }
    }
    return count;
}

// Pools adjacent violators, until each block's rate is above that of the one before it.
static size_t pool(const observation *sorted, size_t count, block *blocks) {
    size_t used = 0;
    for (size_t i = 0; i < count;) {
        block b = {.low = sorted[i].p, .high = sorted[i].p};
        for (; i < count && sorted[i].p == b.high; i++) {
            b.trues += sorted[i].truth;
            b.count++;
        }
        while (used > 0 && blocks[used - 1].trues * b.count >= b.trues * blocks[used - 1].count) {
            const block before = blocks[--used];
            b = (block){before.low, b.high, before.trues + b.trues, before.count + b.count};
        }
        blocks[used++] = b;
    }
    return used;
}

static hunch_status store_knots(hn_fitting *f, const block *blocks, size_t count,
                                hunch_error *error) {
    float *in = NULL;
    float *out = NULL;
    HN_TRY(HN_ALLOC(f->arena, in, 2 * count, error));
    HN_TRY(HN_ALLOC(f->arena, out, 2 * count, error));
    size_t knots = 0;
    for (const block *b = blocks; b < blocks + count; b++) {
        in[knots] = b->low;
        out[knots++] = (float)(b->trues / b->count);
        if (b->high > b->low) {
            in[knots] = b->high;
            out[knots++] = (float)(b->trues / b->count);
        }
    }
    f->fit.isotonic_in = (hn_floats){in, knots};
    f->fit.isotonic_out = (hn_floats){out, knots};
    return HUNCH_OK;
}

hunch_status hn_fit_isotonic(hn_fitting *fitting, hunch_error *error) {
    const hunch_model *model = fitting->request->model;
    const hn_table *table = fitting->request->held_out;
    observation *seen = NULL;
    HN_TRY(HN_ALLOC(&fitting->scratch, seen, table->count * model->concept_count, error));
    size_t count = 0;
    for (size_t i = 0; i < table->count; i++) {
        hn_progress_step(fitting->request->progress, "Calibrating the concepts", i, table->count);
        count += observe(model, &table->cases[i], seen + count);
    }
    qsort(seen, count, sizeof *seen, compare_observations);
    block *blocks = NULL;
    HN_TRY(HN_ALLOC(&fitting->scratch, blocks, count, error));
    const size_t block_count = pool(seen, count, blocks);
    if (block_count == 1) { // Every question would look as uncertain as every other.
        hn_progress_warn(
            fitting->request->progress,
            "the concept outputs do not predict the held-out answers, so they stay uncalibrated");
    }
    return block_count > 1 ? store_knots(fitting, blocks, block_count, error) : HUNCH_OK;
}

// Labels

enum {
    BISECTIONS = 32,
};

static const double lowest_temperature = 1e-3;
static const double highest_temperature = 1e3;

// Each label's logit less that of the true label, before any answer. An independent label makes a
// row of its own, for and against, which is zeros if its truth is not known.
static hunch_status find_margins(hn_fitting *f, float *margins, hunch_error *error) {
    const hunch_model *model = f->request->model;
    const hn_table *table = f->request->held_out;
    const size_t width = hn_head_width(&model->head);
    float *sums = NULL;
    HN_TRY(HN_ALLOC(&f->scratch, sums, 3 * width, error));
    for (const hn_case *c = table->cases; c < table->cases + table->count; c++) {
        hn_progress_step(f->request->progress, "Running the head", (size_t)(c - table->cases) + 1,
                         table->count);
        const float *outputs = hn_head_run(model, c->outputs, sums, sums + width);
        for (size_t k = 0; k < model->label_count; k++) {
            if (model->head.multilabel) {
                const int is = hn_truth_of(model, c->truth, k);
                *margins++ = 0;
                *margins++ = is < 0 ? 0 : is ? -outputs[k] : outputs[k];
            } else {
                *margins++ = (float)(hn_head_logit(model, outputs, k) -
                                     hn_head_logit(model, outputs, c->truth.label));
            }
        }
    }
    return HUNCH_OK;
}

// The slope of the negative log-likelihood in 1/T is the expected margin, and it only rises.
static double slope(const float *margins, size_t cases, size_t labels, double temperature) {
    double total = 0;
    for (const float *row = margins; row < margins + cases * labels; row += labels) {
        float top = 0;
        for (size_t k = 0; k < labels; k++) {
            top = row[k] > top ? row[k] : top;
        }
        double mass = 0;
        double expected = 0;
        for (size_t k = 0; k < labels; k++) {
            const double weight = exp((row[k] - top) / temperature);
            mass += weight;
            expected += weight * row[k];
        }
        total += expected / mass;
    }
    return total;
}

hunch_status hn_fit_temperature(hn_fitting *fitting, hunch_error *error) {
    const hunch_model *model = fitting->request->model;
    const size_t labels = model->head.multilabel ? 2 : model->label_count;
    const size_t cases =
        fitting->request->held_out->count * (model->head.multilabel ? model->label_count : 1);
    if (labels == 0) {
        return HUNCH_OK;
    }
    float *margins = NULL;
    HN_TRY(HN_ALLOC(&fitting->scratch, margins, cases * labels, error));
    HN_TRY(find_margins(fitting, margins, error));
    double low = lowest_temperature;
    double high = highest_temperature;
    const bool faultless = !(slope(margins, cases, labels, low) > 0);
    if (faultless || !(slope(margins, cases, labels, high) < 0)) {
        hn_progress_warn(
            fitting->request->progress,
            faultless
                ? "the model gets every held-out case right, so its label probabilities stay uncalibrated"
                : "the model does no better than chance on the held-out cases, so its label probabilities stay uncalibrated");
        return HUNCH_OK;
    }
    for (size_t i = 0; i < BISECTIONS; i++) {
        const double middle = sqrt(low * high);
        hn_progress_step(fitting->request->progress, "Fitting the temperature", i + 1, BISECTIONS);
        *(slope(margins, cases, labels, middle) > 0 ? &low : &high) = middle;
    }
    float *temperature = NULL;
    HN_TRY(HN_ALLOC(fitting->arena, temperature, 1, error));
    *temperature = (float)sqrt(low * high);
    fitting->fit.temperature = (hn_floats){temperature, 1};
    return HUNCH_OK;
}
