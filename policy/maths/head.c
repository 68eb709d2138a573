#include "policy/maths/head.h"

#include <math.h>
#include <string.h>

#include "policy/maths/concepts.h"
#include "policy/maths/vector.h"

size_t hn_head_width(const hn_head *head) {
    size_t width = 0;
    for (size_t i = 0; i < head->layer_count; i++) {
        width = head->layers[i].outputs > width ? head->layers[i].outputs : width;
    }
    return width;
}

// sums = bias + inputs · weights, before the activation.
static void layer_sums(const hn_layer *layer, const float *inputs, float *sums) {
    memcpy(sums, layer->bias, layer->outputs * sizeof *sums);
    hn_add_rows(sums, inputs, layer->weights, layer->inputs, layer->outputs);
}

void hn_head_add_concepts(const hn_head *head, size_t first, const float *inputs, size_t count,
                          float *sums) {
    const hn_layer *layer = &head->layers[0];
    const size_t each = hn_concept_inputs(head);
    hn_add_rows(sums, inputs, layer->weights + first * each * layer->outputs, count * each,
                layer->outputs);
}

static float smooth_activation(hn_activation activation, float x) {
    switch (activation) {
    case HN_ACTIVATION_GELU:
        return x * (1 + erff(x * (float)M_SQRT1_2)) / 2;
    case HN_ACTIVATION_SILU:
        return x / (1 + expf(-x));
    case HN_ACTIVATION_SIGMOID:
        return 1 / (1 + expf(-x));
    default:
        return tanhf(x);
    }
}

// Saturating first means that no weights or inputs, however large, give an infinity or a NaN.
static void activate(const hn_layer *layer, const float *sums, float *values) {
    hn_saturate(values, sums, layer->outputs);
    if (layer->activation == HN_ACTIVATION_RELU) {
        for (size_t i = 0; i < layer->outputs; i++) {
            values[i] = values[i] > 0 ? values[i] : 0;
        }
    } else if (layer->activation != HN_ACTIVATION_NONE) {
        for (size_t i = 0; i < layer->outputs; i++) {
            values[i] = smooth_activation(layer->activation, values[i]);
        }
    }
}

float *hn_head_finish(const hn_head *head, const float *sums, float *work) {
    float *halves[2] = {work, work + hn_head_width(head)};
    activate(&head->layers[0], sums, halves[0]);
    for (size_t i = 1; i < head->layer_count; i++) {
        float *values = halves[i % 2];
        layer_sums(&head->layers[i], halves[(i - 1) % 2], values);
        activate(&head->layers[i], values, values);
    }
    return halves[(head->layer_count - 1) % 2];
}

const float *hn_head_run(const hunch_model *model, const float *concepts, float *sums,
                         float *work) {
    const hn_layer *layer = &model->head.layers[0];
    memcpy(sums, layer->bias, layer->outputs * sizeof *sums);
    for (const hunch_question *q = model->questions; q < model->questions + model->question_count;
         q++) {
        float inputs[HN_MAX_QUESTION_INPUTS];
        hn_predicted_inputs(model, q, concepts + q->first_concept, inputs);
        hn_head_add_concepts(&model->head, q->first_concept, inputs, q->concept_count, sums);
    }
    return hn_head_finish(&model->head, sums, work);
}

void hn_head_add_logits(const hunch_model *model, const float *logits, float *outputs) {
    if (model->task == HUNCH_TASK_BINARY) {
        outputs[0] += logits[1] - logits[0];
    } else {
        hn_add(outputs, logits, model->label_count);
    }
}

size_t hn_head_label(const hunch_model *model, const float *outputs) {
    if (model->task == HUNCH_TASK_BINARY || model->task == HUNCH_TASK_REGRESSION) {
        return model->task == HUNCH_TASK_BINARY ? (size_t)(outputs[0] > 0) : HUNCH_NOT_FOUND;
    }
    const float top = hn_max(outputs, model->label_count);
    size_t label = 0;
    while (outputs[label] < top) {
        label++;
    }
    return label;
}

double hn_head_probability(const hunch_model *model, const float *outputs, size_t label,
                           double temperature) {
    if (model->task == HUNCH_TASK_REGRESSION) {
        return outputs[0];
    }
    if (model->task == HUNCH_TASK_BINARY) {
        return 1 / (1 + exp((label ? -outputs[0] : outputs[0]) / temperature));
    }
    if (model->task == HUNCH_TASK_MULTILABEL) {
        return 1 / (1 + exp(-outputs[label] / temperature));
    }
    const float top = hn_max(outputs, model->label_count);
    return exp(((double)outputs[label] - top) / temperature) /
           hn_sum_exp(outputs, top, (float)(1 / temperature), model->label_count);
}

hunch_prediction hn_head_prediction(const hunch_model *model, const float *outputs) {
    const size_t label = hn_head_label(model, outputs);
    if (label == HUNCH_NOT_FOUND) {
        return (hunch_prediction){.label = label, .probability = NAN, .value = outputs[0]};
    }
    return (hunch_prediction){
        .label = label,
        .probability = hn_head_shown(model, outputs, label),
    };
}

void hn_head_probabilities(const hunch_model *model, const float *outputs, float *p) {
    const size_t labels = model->label_count;
    const float *logits = model->task == HUNCH_TASK_BINARY ? (float[]){0, outputs[0]} : outputs;
    const float top = hn_max(logits, labels);
    const float scale = (float)(1 / hn_head_temperature(model));
    hn_exp(p, logits, top, scale, labels);
    hn_scale(p, (float)(1 / hn_sum_exp(logits, top, scale, labels)), labels);
}

// −Σ p ln p, where each ln p is the top label's less the distance between their logits.
double hn_head_entropy(const hunch_model *model, const float *outputs, float *work) {
    if (!hn_model_chooses(model)) {
        return 0;
    }
    hn_head_probabilities(model, outputs, work);
    const size_t label = hn_head_label(model, outputs);
    const double top = hn_head_logit(model, outputs, label);
    const double temperature = hn_head_temperature(model);
    double nats = -log((double)work[label]);
    for (size_t y = 0; y < model->label_count; y++) {
        nats += work[y] * fmin((top - hn_head_logit(model, outputs, y)) / temperature, 30);
    }
    return nats;
}
