// Layers of seeded random shapes. Each function sets the trial's input, and gives the layer.
#ifndef HUNCH_TESTS_SUPPORT_LAYERS_H
#define HUNCH_TESTS_SUPPORT_LAYERS_H

#include "tests/c/support/trial.h"

typedef hn_node *trial_builder(trial *t);

// Its results spread over about -1 to 1. `draft` has the attributes, the clamp and the format.
hn_node *trial_conv(trial *t, hn_node *x, hn_shape kernel, hn_type weights, hn_node draft);

// Random strides and padding for a window, and an image that is large enough for it.
hn_node *trial_image(trial *t, const size_t window[2], size_t channels, hn_type type,
                     hn_attributes *attributes);

trial_builder trial_static_conv, trial_depthwise_conv, trial_depthwise_square, trial_fp32_depthwise,
    trial_dynamic_conv, trial_max_pool, trial_scaled_hardswish, trial_int8_mean, trial_gelu;

#define TRIAL_GATE_STEP 0.01F
trial_builder trial_gate; // Its result has that scale.

trial_builder trial_attention; // After a dense layer in dynamic int8.

// Ends the graph with the layer in fp32. Half of the time it becomes part of a wider tensor first,
// which it is then written into.
void trial_end_with(trial *t, hn_node *layer);

#endif
