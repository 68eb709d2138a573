#include "policy/maths/clouds.h"

#include <math.h>

#include "policy/maths/concepts.h"
#include "policy/maths/vector.h"

// The share of the shape that is a plain sphere, since the cases are few beside its many values.
#define SHRINKAGE 0.3F
#define LEAST_VARIANCE 1e-6F
#define FARTHEST 1e6F // So that no square overflows.

void hn_cloud_point(const hunch_model *model, const float *outputs, float *point) {
    const size_t each = hn_concept_inputs(&model->head);
    for (const hunch_question *q = model->questions; q < model->questions + model->question_count;
         q++) {
        float inputs[HN_MAX_QUESTION_INPUTS];
        hn_predicted_inputs(model, q, outputs + q->first_concept, inputs);
        for (size_t i = 0; i < q->concept_count; i++) {
            point[q->first_concept + i] = fminf(fmaxf(inputs[i * each], -FARTHEST), FARTHEST);
        }
    }
}

typedef struct clouds {
    size_t labels, side;
    float *centres, *counts, *scatter;
} clouds;

static void find_centres(const hunch_model *model, hn_specimens specimens, clouds c) {
    float point[HN_CLOUD_CONCEPTS];
    for (const hn_specimen *s = specimens.items; s < specimens.items + specimens.count; s++) {
        hn_cloud_point(model, s->outputs, point);
        hn_add(c.centres + s->label * c.side, point, c.side);
        c.counts[s->label]++;
    }
    for (size_t y = 0; y < c.labels; y++) {
        hn_scale(c.centres + y * c.side, 1 / fmaxf(c.counts[y], 1), c.side);
    }
}

// The sum of the squares about the centres, shrunk.
static void find_scatter(const hunch_model *model, hn_specimens specimens, clouds c) {
    float point[HN_CLOUD_CONCEPTS];
    for (const hn_specimen *s = specimens.items; s < specimens.items + specimens.count; s++) {
        hn_cloud_point(model, s->outputs, point);
        hn_add_rows(point, &(float){-1}, c.centres + s->label * c.side, 1, c.side);
        hn_add_outer(c.scatter, point, c.side);
    }
    float trace = 0;
    for (size_t i = 0; i < c.side; i++) {
        trace += c.scatter[i * c.side + i];
    }
    hn_scale(c.scatter, 1 - SHRINKAGE, c.side * c.side);
    for (size_t i = 0; i < c.side; i++) {
        c.scatter[i * c.side + i] += SHRINKAGE * trace / (float)c.side;
    }
}

static float freedom(const float *counts, size_t labels) {
    float sum = 0;
    for (size_t y = 0; y < labels; y++) {
        sum += fmaxf(counts[y] - 1, 0);
    }
    return sum;
}

static void pool_scatter(const hn_fit *before, clouds c) {
    const float old = freedom(before->case_counts.values, before->case_counts.count);
    const float total = old + freedom(c.counts, c.labels);
    const float *factor = before->scatter.values;
    for (size_t i = 0; i < c.side; i++) {
        for (size_t j = 0; j <= i; j++) {
            float *value = &c.scatter[i * c.side + j];
            *value += old > 0 ? old * hn_dot(factor + i * c.side, factor + j * c.side, j + 1) : 0;
            *value = total > 0 ? *value / total : (float)(i == j);
        }
    }
    hn_cholesky(c.scatter, c.side, LEAST_VARIANCE);
}

static void pool_centres(const hn_fit *before, clouds c) {
    float mean[HN_CLOUD_CONCEPTS] = {0};
    float filled = 0;
    for (size_t y = 0; y < c.labels; y++) {
        float *centre = c.centres + y * c.side;
        const float old = y < before->case_counts.count ? before->case_counts.values[y] : 0;
        if (old > 0) {
            const float kept = hn_cloud_inertia(old) / (hn_cloud_inertia(old) + c.counts[y]);
            hn_scale(centre, 1 - kept, c.side);
            hn_add_rows(centre, &kept, before->centres.values + y * c.side, 1, c.side);
            c.counts[y] += old;
        }
        hn_add(mean, centre, c.side);
        filled += (float)(c.counts[y] > 0);
    }
    for (size_t y = 0; y < c.labels; y++) {
        if (c.counts[y] == 0) {
            hn_add_rows(c.centres + y * c.side, &(float){1 / fmaxf(filled, 1)}, mean, 1, c.side);
        }
    }
}

hunch_status hn_clouds_add(const hunch_model *model, hn_specimens specimens, hn_arena *arena,
                           hn_fit *fit, hunch_error *error) {
    clouds c = {.labels = model->label_count, .side = model->concept_count};
    HN_TRY(HN_ALLOC(arena, c.centres, c.labels * c.side, error));
    HN_TRY(HN_ALLOC(arena, c.counts, c.labels, error));
    HN_TRY(HN_ALLOC(arena, c.scatter, c.side * c.side, error));
    find_centres(model, specimens, c);
    find_scatter(model, specimens, c);
    pool_scatter(fit, c);
    pool_centres(fit, c);
    fit->centres = (hn_floats){c.centres, c.labels * c.side};
    fit->case_counts = (hn_floats){c.counts, c.labels};
    fit->scatter = (hn_floats){c.scatter, c.side * c.side};
    return HUNCH_OK;
}

// The trace of shape⁻¹ times their covariance, which is `own` without its shrinkage.
float hn_clouds_spread(hn_triangle own, hn_triangle shape) {
    const size_t side = own.side;
    const float sphere = SHRINKAGE * hn_dot(own.values, own.values, side * side) / (float)side;
    float trace = 0;
    for (size_t j = 0; j < side; j++) {
        float column[HN_CLOUD_CONCEPTS] = {0};
        float axis[HN_CLOUD_CONCEPTS] = {0};
        for (size_t i = j; i < side; i++) {
            column[i] = own.values[i * side + j];
        }
        axis[j] = 1;
        hn_triangle_solve(shape, column);
        hn_triangle_solve(shape, axis);
        trace += hn_dot(column, column, side) - sphere * hn_dot(axis, axis, side);
    }
    return trace / (1 - SHRINKAGE);
}

float hn_cloud_distance(const hunch_model *model, const hn_fit *fit, const float *outputs,
                        size_t label, float *room) {
    const size_t side = model->concept_count;
    hn_cloud_point(model, outputs, room);
    hn_add_rows(room, &(float){-1}, fit->centres.values + label * side, 1, side);
    hn_triangle_solve(hn_clouds_shape(model, fit), room);
    return fminf(hn_dot(room, room, side), 1e30F);
}
