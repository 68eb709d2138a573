// The head and the statistics of a taught model.
#include <string.h>

#include "policy/learn/lesson.h"
#include "policy/maths/borrow.h"
#include "policy/maths/concepts.h"
#include "policy/maths/familiarity.h"
#include "policy/maths/vector.h"

static hunch_status find_rows(hn_lesson *l, hunch_error *error) {
    hn_arena *arena = &l->taught.arena;
    const size_t side = l->model->concept_count;
    const size_t labels = l->taught.label_count;
    HN_TRY(hn_row_rule_create(l->model, hn_clouds_shape(l->model, &l->taught.fit), arena, &l->rule,
                              error));
    HN_TRY(HN_ALLOC(arena, l->points, l->count * side, error));
    HN_TRY(HN_ALLOC(arena, l->sums, labels * side, error));
    HN_TRY(HN_ALLOC(arena, l->counts, labels, error));
    HN_TRY(HN_ALLOC(arena, l->rows, labels * (side + 1), error));
    for (size_t i = 0; i < l->count; i++) {
        float *point = l->points + i * side;
        hn_cloud_point(l->model, l->specimens[i].outputs, point);
        hn_row_rule_whiten(&l->rule, point);
        hn_add(l->sums + l->specimens[i].label * side, point, side);
        l->counts[l->specimens[i].label]++;
    }
    memcpy(l->rows, l->rule.rows, l->model->label_count * (side + 1) * sizeof *l->rows);
    for (size_t y = 0; y < labels; y++) {
        if (l->counts[y] > 0) {
            hn_row_rule_apply(&l->rule, y, l->sums + y * side, l->counts[y],
                              l->rows + y * (side + 1));
        }
    }
    return HUNCH_OK;
}

// What the backbone says at a label's centre, in the units of a rate.
static void read_centre(const hunch_model *model, const float *centre, float *readings) {
    for (const hunch_question *q = model->questions; q < model->questions + model->question_count;
         q++) {
        double p[HUNCH_MAX_OPTIONS] = {0};
        hn_concept_probabilities(q, centre + q->first_concept, p);
        for (size_t i = 0, c = q->first_concept; i < q->concept_count; i++, c++) {
            readings[c] = q->kind == HUNCH_KIND_GRADE ? (float)(q->mean + p[i] * q->std)
                          : model->head.input == HN_HEAD_PROBABILITIES ? centre[c]
                                                                       : (float)p[i];
        }
    }
}

// No one has answered for a new label, so its rates come from the backbone's readings of it.
static hunch_status find_rates(hn_lesson *l, const bool *known, hunch_error *error) {
    hunch_model *taught = &l->taught;
    const size_t side = taught->concept_count;
    const size_t count = taught->label_count * side;
    float *rates = NULL;
    float *readings = NULL;
    HN_TRY(HN_ALLOC(&taught->arena, rates, count, error));
    HN_TRY(HN_ALLOC(&taught->arena, readings, count, error));
    memcpy(rates, taught->fit.concept_rates.values,
           taught->fit.concept_rates.count * sizeof *rates);
    for (size_t i = 0; i < count; i += side) {
        read_centre(taught, taught->fit.centres.values + i, readings + i);
    }
    for (size_t c = 0; c < side; c++) {
        const bool grade =
            taught->questions[hn_question_of_concept(taught, c)].kind == HUNCH_KIND_GRADE;
        hn_borrow((hn_borrowing){known, taught->label_count, readings + c, side, 1, !grade},
                  rates + c, side);
    }
    taught->fit.concept_rates = (hn_floats){rates, count};
    return HUNCH_OK;
}

// The weights of answers, where the head has any, go with the rates.
static hunch_status write_head(hn_lesson *l, const bool *known, hunch_error *error) {
    hunch_model *taught = &l->taught;
    const hn_layer *old = &l->model->head.layers[0];
    const size_t side = taught->concept_count;
    const size_t labels = taught->label_count;
    const size_t each = hn_concept_inputs(&taught->head);
    float *weights = NULL;
    float *bias = NULL;
    HN_TRY(HN_ALLOC(&taught->arena, weights, old->inputs * labels, error));
    HN_TRY(HN_ALLOC(&taught->arena, bias, labels, error));
    memcpy(bias, old->bias, old->outputs * sizeof *bias);
    for (size_t i = 0; i < old->inputs; i++) {
        memcpy(weights + i * labels, old->weights + i * old->outputs, old->outputs * sizeof(float));
        if (i % each) {
            const float *rates = taught->fit.concept_rates.values + i / each;
            hn_borrow((hn_borrowing){known, labels, rates, side, 0, false}, weights + i * labels,
                      1);
        }
    }
    for (size_t y = 0; y < labels; y++) {
        if (l->counts[y] > 0) {
            float row[HN_CLOUD_CONCEPTS + 1];
            memcpy(row, l->rows + y * (side + 1), (side + 1) * sizeof *row);
            hn_row_rule_restore(&l->rule, row);
            for (size_t c = 0; c < side; c++) {
                weights[c * each * labels + y] = row[c];
            }
            bias[y] = row[side];
        }
    }
    taught->head.layers[0] = (hn_layer){old->inputs, labels, weights, bias, old->activation};
    return hn_model_finish_head(taught, error);
}

// The new shape measures the held-out cases otherwise, and the same share of them must stay
// familiar.
static hunch_status rescale_misfits(hn_lesson *l, hunch_error *error) {
    hn_fit *fit = &l->taught.fit;
    if (!hn_misfit_goes_by_clouds(l->model, &l->model->fit)) {
        return HUNCH_OK;
    }
    const hn_triangle before = hn_clouds_shape(l->model, &l->model->fit);
    const float scale =
        hn_clouds_spread(before, hn_clouds_shape(l->model, fit)) / hn_clouds_spread(before, before);
    float *misfits = NULL;
    HN_TRY(HN_ALLOC(&l->taught.arena, misfits, fit->misfits.count, error));
    hn_add_rows(misfits, &(float){scale > 0 && scale < 1e6F ? scale : 1}, fit->misfits.values, 1,
                fit->misfits.count);
    fit->misfits.values = misfits;
    return HUNCH_OK;
}

hunch_status hn_lesson_learn(hn_lesson *lesson, hunch_error *error) {
    hunch_model *taught = &lesson->taught;
    bool *known = NULL;
    HN_TRY(HN_ALLOC(&taught->arena, known, taught->label_count, error));
    memset(known, true, lesson->model->label_count);
    HN_TRY(hn_clouds_add(taught, (hn_specimens){lesson->specimens, lesson->count}, &taught->arena,
                         &taught->fit, error));
    HN_TRY(rescale_misfits(lesson, error));
    HN_TRY(find_rows(lesson, error));
    HN_TRY(find_rates(lesson, known, error));
    return write_head(lesson, known, error);
}
