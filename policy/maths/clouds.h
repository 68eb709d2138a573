// Each label's cases as a cloud of points: a centre for each label, and one shape for all.
//
// A case's point is what the head takes for each of its concepts. The shape, their covariance about
// the centres, says which differences between two images are mere pose and light. So a few points
// are enough to place a new label's cloud, and a point far from every centre is unfamiliar.
#ifndef HUNCH_POLICY_MATHS_CLOUDS_H
#define HUNCH_POLICY_MATHS_CLOUDS_H

#include "core/model/model.h"
#include "policy/maths/cholesky.h"

enum {
    HN_CLOUD_CONCEPTS = 1024,
    HN_CLOUD_VALUES = 1 << 23, // Labels times concepts.
};

static inline bool hn_clouds_suit(const hunch_model *model) {
    return model->task == HUNCH_TASK_CLASSES && model->concept_count <= HN_CLOUD_CONCEPTS &&
           model->label_count * model->concept_count <= HN_CLOUD_VALUES;
}

static inline hn_triangle hn_clouds_shape(const hunch_model *model, const hn_fit *fit) {
    return (hn_triangle){fit->scatter.values, model->concept_count};
}

void hn_cloud_point(const hunch_model *model, const float *outputs, float *point);

typedef struct hn_specimen {
    const float *outputs;
    size_t label;
} hn_specimen;

typedef struct hn_specimens {
    const hn_specimen *items;
    size_t count;
} hn_specimens;

// Gives the fit new clouds, from these cases and any clouds that it has for the model's first
// labels. A label with no case at all lies at the mean of those that have one.
hunch_status hn_clouds_add(const hunch_model *model, hn_specimens specimens, hn_arena *arena,
                           hn_fit *fit, hunch_error *error);

// What a centre of so many cases counts for beside new ones, which show a label as this camera
// does.
static inline float hn_cloud_inertia(float cases) {
    return cases < 10 ? cases : 10;
}

// The mean squared distance of the cases that made `own` from their centres, measured by `shape`.
float hn_clouds_spread(hn_triangle own, hn_triangle shape);

// The squared Mahalanobis distance of a case from a label's centre. `room` is for one point.
float hn_cloud_distance(const hunch_model *model, const hn_fit *fit, const float *outputs,
                        size_t label, float *room);

#endif
