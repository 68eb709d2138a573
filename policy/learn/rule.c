#include "policy/learn/rule.h"

#include <math.h>
#include <string.h>

#include "policy/maths/head.h"
#include "policy/maths/vector.h"

// The mean of a few cases is too long by their noise, which would count against it. This share of
// that is forgiven: more gives new labels the old ones' cases.
#define FORGIVEN 0.4F

// The rule is put on this share of the head's scale, at which a taught label is as sure as it is
// right.
#define CAUTION 0.7

// Of the regression that takes training's corrections from the old labels to a new one.
#define RIDGE 0.3F

void hn_row_rule_whiten(const hn_row_rule *rule, float *point) {
    hn_add_rows(point, &(float){-1}, rule->origin, 1, rule->shape.side);
    hn_triangle_solve(rule->shape, point);
}

static float plain_bias(const float *centre, size_t side, float cases) {
    return (FORGIVEN * (float)side / fmaxf(cases, 1) - hn_dot(centre, centre, side)) / 2;
}

// Adds the plain rule's row for a centre of so many cases, `times` over.
static void add_plain_row(const hn_row_rule *rule, const float *centre, float cases, float times,
                          float *row) {
    const size_t side = rule->shape.side;
    hn_add_rows(row, &(float){times * rule->scale}, centre, 1, side);
    row[side] += times * (rule->scale * plain_bias(centre, side, cases) + rule->offset);
}

static void find_bearing(const float *centre, size_t side, float *bearing) {
    memcpy(bearing, centre, side * sizeof *bearing);
    hn_scale(bearing, 1 / fmaxf(sqrtf(hn_dot(centre, centre, side)), 1e-6F), side);
}

static void read_head(hn_row_rule *rule) {
    const hunch_model *model = rule->model;
    const hn_layer *layer = &model->head.layers[0];
    const size_t side = rule->shape.side;
    const size_t step = hn_concept_inputs(&model->head) * model->label_count;
    const float share = 1 / (float)model->label_count;
    for (size_t y = 0; y < model->label_count; y++) {
        float *row = rule->rows + y * (side + 1);
        for (size_t c = 0; c < side; c++) {
            row[c] = layer->weights[c * step + y];
        }
        row[side] = layer->bias[y];
        hn_add_rows(rule->mean_row, &share, row, 1, side + 1);
        hn_add_rows(rule->origin, &share, model->fit.centres.values + y * side, 1, side);
    }
    memcpy(rule->centres, model->fit.centres.values, model->fit.centres.count * sizeof(float));
    for (size_t y = 0; y < model->label_count; y++) {
        float *row = rule->rows + y * (side + 1);
        hn_add_rows(row, &(float){-1}, rule->mean_row, 1, side + 1);
        row[side] += hn_dot(row, rule->origin, side);
        hn_triangle_apply_transposed(rule->shape, row);
        hn_row_rule_whiten(rule, rule->centres + y * side);
    }
}

// By least squares. Where the head has nothing in common with the rule, the rule is its own guide.
static void find_scale(hn_row_rule *rule) {
    const hunch_model *model = rule->model;
    const size_t side = rule->shape.side;
    double along = 0;
    double squares = 0;
    double biases = 0;
    for (size_t y = 0; y < model->label_count; y++) {
        const float *centre = rule->centres + y * side;
        along += hn_dot(centre, rule->rows + y * (side + 1), side);
        squares += hn_dot(centre, centre, side);
        biases += plain_bias(centre, side, model->fit.case_counts.values[y]);
    }
    rule->scale = (float)(CAUTION * (along > 0 ? along / squares : hn_head_temperature(model)));
    double trained = 0;
    for (size_t y = 0; y < model->label_count; y++) {
        trained += rule->rows[y * (side + 1) + side];
    }
    rule->offset = (float)((trained - rule->scale * biases) / (double)model->label_count);
}

hunch_status hn_row_rule_create(const hunch_model *model, hn_triangle shape, hn_arena *arena,
                                hn_row_rule *rule, hunch_error *error) {
    const size_t side = shape.side;
    float *gram = NULL;
    *rule = (hn_row_rule){.model = model, .shape = shape};
    HN_TRY(HN_ALLOC(arena, rule->origin, side, error));
    HN_TRY(HN_ALLOC(arena, rule->mean_row, side + 1, error));
    HN_TRY(HN_ALLOC(arena, rule->rows, model->label_count * (side + 1), error));
    HN_TRY(HN_ALLOC(arena, rule->centres, model->label_count * side, error));
    HN_TRY(HN_ALLOC(arena, rule->bearings, model->label_count * side, error));
    HN_TRY(HN_ALLOC(arena, gram, side * side, error));
    read_head(rule);
    find_scale(rule);
    for (size_t y = 0; y < model->label_count; y++) {
        find_bearing(rule->centres + y * side, side, rule->bearings + y * side);
        hn_add_outer(gram, rule->bearings + y * side, side);
    }
    for (size_t c = 0; c < side; c++) {
        gram[c * side + c] += RIDGE;
    }
    rule->gram = hn_cholesky(gram, side, RIDGE / 2);
    return HUNCH_OK;
}

// Adds how an old label's row departs from the plain rule, `times` over.
static void add_correction(const hn_row_rule *rule, size_t label, float times, float *row) {
    const size_t side = rule->shape.side;
    hn_add_rows(row, &times, rule->rows + label * (side + 1), 1, side + 1);
    add_plain_row(rule, rule->centres + label * side, rule->model->fit.case_counts.values[label],
                  -times, row);
}

void hn_row_rule_apply(const hn_row_rule *rule, size_t label, const float *sum, float count,
                       float *row) {
    const hunch_model *model = rule->model;
    const size_t side = rule->shape.side;
    const float old = label < model->label_count ? model->fit.case_counts.values[label] : 0;
    float centre[HN_CLOUD_CONCEPTS];
    memcpy(centre, sum, side * sizeof *centre);
    if (old > 0) {
        hn_add_rows(centre, &(float){hn_cloud_inertia(old)}, rule->centres + label * side, 1, side);
    }
    hn_scale(centre, 1 / fmaxf(hn_cloud_inertia(old) + count, 1), side);
    memset(row, 0, (side + 1) * sizeof *row);
    add_plain_row(rule, centre, old + count, 1, row);
    if (old > 0) {
        add_correction(rule, label, 1, row);
        return;
    }
    float likeness[HN_CLOUD_CONCEPTS];
    find_bearing(centre, side, likeness);
    hn_triangle_solve(rule->gram, likeness);
    hn_triangle_solve_transposed(rule->gram, likeness);
    for (size_t y = 0; y < model->label_count; y++) {
        add_correction(rule, y, hn_dot(likeness, rule->bearings + y * side, side), row);
    }
}

void hn_row_rule_restore(const hn_row_rule *rule, float *row) {
    const size_t side = rule->shape.side;
    hn_triangle_solve_transposed(rule->shape, row);
    row[side] -= hn_dot(row, rule->origin, side);
    hn_add(row, rule->mean_row, side + 1);
}
