// The head, p(y | c) in the paper: from concepts to a label.
#ifndef HUNCH_POLICY_MATHS_HEAD_H
#define HUNCH_POLICY_MATHS_HEAD_H

#include "core/model/model.h"
#include "hunch/session.h"

// The number of outputs: one a label, or just one for a binary or regression head.
static inline size_t hn_head_output_count(const hn_head *head) {
    return head->layers[head->layer_count - 1].outputs;
}

// The most outputs that any layer has.
size_t hn_head_width(const hn_head *head);

// The head runs in two parts, so that an answer can update the first layer's sums, one row of
// weights a concept, and need not compute them again.

// Adds to the first layer's sums what these inputs, of `count` concepts from `first` on, give.
void hn_head_add_concepts(const hn_head *head, size_t first, const float *inputs, size_t count,
                          float *sums);

// Runs the rest of the head from its first layer's sums. `work` has room for twice the head's
// width. The outputs that it returns lie there, and are finite.
float *hn_head_finish(const hn_head *head, const float *sums, float *work);

// All of the head, on concept outputs with no answers. `sums` has room for its width.
const float *hn_head_run(const hunch_model *model, const float *concepts, float *sums, float *work);

// These take a head's outputs.

// A binary head's one logit is that of the second label, against 0 for the first.
static inline double hn_head_logit(const hunch_model *model, const float *outputs, size_t label) {
    if (model->task == HUNCH_TASK_BINARY) {
        return label ? outputs[0] : 0;
    }
    return outputs[label];
}

// Adds a number to each label's logit.
void hn_head_add_logits(const hunch_model *model, const float *logits, float *outputs);

// The top label, the earlier of equals, or HUNCH_NOT_FOUND for regression.
size_t hn_head_label(const hunch_model *model, const float *outputs);

// P(label), with the logits divided by `temperature`. For regression, the value.
double hn_head_probability(const hunch_model *model, const float *outputs, size_t label,
                           double temperature);

// The temperature of the probabilities that are shown: the fitted one, or 1.
static inline double hn_head_temperature(const hunch_model *model) {
    return model->fit.temperature.count ? model->fit.temperature.values[0] : 1;
}

// Writes each label's probability, as it is shown, for a model that chooses one.
void hn_head_probabilities(const hunch_model *model, const float *outputs, float *p);

// Their entropy in nats, or 0 for any other model. `work` has room for twice the head's width.
double hn_head_entropy(const hunch_model *model, const float *outputs, float *work);

static inline double hn_head_shown(const hunch_model *model, const float *outputs, size_t label) {
    return hn_head_probability(model, outputs, label, hn_head_temperature(model));
}

// The top label with the probability that is shown for it, or the value.
hunch_prediction hn_head_prediction(const hunch_model *model, const float *outputs);

#endif
