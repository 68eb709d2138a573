// Leaving sensitive tensors in float.
//
// A tensor's harm is measured by rounding it alone in an fp32 run, or for fp16 by giving it the
// noise of its sums. Errors from different tensors are nearly independent, so their squares add up.
#include <string.h>

#include "quant/precision/precision.h"

#define PROBING_MACS 2e12  // The work allowed for all the probes together.
#define MACS_AN_ELEMENT 32 // What it costs to pass over an element, as a count of multiplies.

// A tensor is protected only if its share of the error is this many times its share of the cost.
// Where the error is spread evenly, no few layers in float would help.
#define LEAST_RETURN 3

enum {
    LEAST_IMAGES = 2,
    MOST_IMAGES = 12,
};

typedef struct candidate {
    const hn_node *node;
    hn_format format; // Zeroed for dynamic int8.
    float noise;      // For fp16, in place of a format.
    double harm;      // Mean squared error of the outputs.
    double cost;      // As a share of the whole model's.
} candidate;

static void round_row(float *x, size_t count, hn_format format) {
    if (format.scale == 0) {
        hn_interval range = {0, 0};
        for (size_t i = 0; i < count; i++) {
            range = (hn_interval){fminf(range.low, x[i]), fmaxf(range.high, x[i])};
        }
        format = hn_int8_format(range);
    }
    for (size_t i = 0; i < count; i++) {
        x[i] = (float)(hn_quantise(x[i], format) - format.zero_point) * format.scale;
    }
}

void hn_add_noise(const hn_node *node, hn_place place, float noise) {
    for (size_t row = 0; row < hn_shape_rows(node->shape); row++) {
        float *x = (float *)place.data + row * place.stride;
        for (size_t i = 0; i < hn_shape_channels(node->shape); i++) {
            uint32_t bits = 0; // Their hash gives the sign, so equal sums err alike, as they do.
            memcpy(&bits, &x[i], sizeof bits);
            if (node->clamp.low < x[i] && x[i] < node->clamp.high) {
                x[i] += (bits * 2654435761U) >> 31 ? noise : -noise;
            }
        }
    }
}

static void spoil(void *context, const hn_node *node, hn_place place) {
    const candidate *c = context;
    if (node != c->node) {
        return;
    }
    if (c->noise > 0) {
        hn_add_noise(node, place, c->noise);
        return;
    }
    for (size_t row = 0; row < hn_shape_rows(node->shape); row++) {
        round_row((float *)place.data + row * place.stride, hn_shape_channels(node->shape),
                  c->format);
    }
}

static double work_of(const hn_node *node) {
    const bool free = node->input_count == 0 || node->op == HN_OP_RESHAPE;
    return free ? 0 : hn_node_macs(node) + MACS_AN_ELEMENT * (double)hn_shape_count(node->shape);
}

static double weights_of(const hn_node *node) {
    return node->op == HN_OP_CONV ? (double)hn_shape_count(node->inputs[1]->shape) : 0;
}

typedef struct protector {
    const hn_graph *graph;
    hn_treatment *treatments;
    double work, weights; // Of the whole graph.
} protector;

static bool reads(const hn_node *node, const hn_node *tensor) {
    bool found = false;
    for (size_t i = 0; i < hn_node_data_inputs(node); i++) {
        const hn_node *input = node->inputs[i];
        while (input != tensor && hn_op_keeps_format(input->op) && input->op != HN_OP_CONCAT) {
            input = input->inputs[0];
        }
        found |= input == tensor;
    }
    return found;
}

static bool is_dynamic(const hn_treatment *treatment) {
    return treatment->compute == HN_FP32 && treatment->weights == HN_INT8;
}

// The share of the model's time and size that protecting a tensor adds, and with `apply`, does it.
// A static node steps down to dynamic int8 if it is dense, and any other node to float.
static double protect(const protector *p, const candidate *c, bool apply) {
    if (c->noise > 0) { // fp32 takes twice the time of fp16, with the same weights.
        p->treatments[c->node->index].compute = apply ? HN_FP32 : HN_FP16;
        return work_of(c->node) / p->work;
    }
    double cost = 0;
    for (size_t i = c->node->index; i < p->graph->count; i++) {
        const hn_node *node = p->graph->nodes[i];
        hn_treatment t = p->treatments[i];
        const bool affected =
            c->format.scale > 0 ? t.compute == HN_INT8 && (node == c->node || reads(node, c->node))
                                : is_dynamic(&t) && reads(node, c->node);
        if (affected) {
            t.weights = is_dynamic(&t) ? HN_FP16 : t.weights;
            t.compute = HN_FP32;
            cost += work_of(node) / p->work * (is_dynamic(&t) ? 0.5 : 2);
            cost += is_dynamic(&t) ? 0 : weights_of(node) / p->weights * 4;
            p->treatments[i] = apply ? t : p->treatments[i];
        }
    }
    return cost;
}

static size_t list_candidates(const protector *p, candidate *candidates) {
    size_t count = 0;
    for (size_t i = 0; i < p->graph->count; i++) {
        const hn_node *node = p->graph->nodes[i];
        const hn_treatment *t = &p->treatments[i];
        candidate c = {.node = node,
                       .format = t->compute == HN_INT8 ? t->int8 : (hn_format){0},
                       .noise = t->noise};
        const bool rounded_here =
            !hn_is_constant(node) && (!hn_op_keeps_format(node->op) || node->op == HN_OP_CONCAT);
        if (rounded_here && protect(p, &c, false) > 0) {
            candidates[count++] = c;
        }
    }
    return count;
}

static hunch_status probe(const hn_workshop *shop, hn_program *program, const protector *p,
                          const float *expected, candidate *candidates, size_t count) {
    const double affordable = PROBING_MACS / p->work / (double)count;
    hn_pass pass = {
        .samples = hn_samples_first(shop->calibration,
                                    (size_t)fmax(fmin(affordable, MOST_IMAGES), LEAST_IMAGES))};
    const size_t size = pass.samples.count * hn_output_count(shop);
    HN_TRY(HN_ALLOC(shop->arena, pass.outputs, size, shop->error));
    for (size_t i = 0; i < count; i++) {
        pass.observer = (hn_observer){spoil, &candidates[i]};
        HN_TRY(hn_run_program(shop, program, pass));
        candidates[i].harm = hn_outputs_difference(expected, pass.outputs, size);
        hn_progress_step(shop->progress, "Finding sensitive layers", i + 1, count);
    }
    return HUNCH_OK;
}

static void choose(const protector *p, hn_error_budget budget, candidate *candidates,
                   size_t count) {
    double left = 0;
    for (size_t i = 0; i < count; i++) {
        left += candidates[i].harm;
    }
    // The rest of the error comes from the weights, and stays.
    const double rest = fmax(budget.measured - left, 0);
    while (left + rest > budget.allowed) {
        candidate *best = NULL;
        for (candidate *c = candidates; c < candidates + count; c++) {
            c->cost = c->harm > 0 ? protect(p, c, false) : 0;
            best = c->harm > 0 && (!best || c->harm * best->cost > best->harm * c->cost) ? c : best;
        }
        if (!best || best->harm / (left + rest) < LEAST_RETURN * best->cost ||
            best->cost > budget.most_cost) {
            return;
        }
        protect(p, best, true);
        budget.most_cost -= best->cost;
        left -= best->harm;
        best->harm = 0;
    }
}

hunch_status hn_protect(const hn_workshop *shop, const hn_graph *graph, hn_error_budget budget,
                        hn_treatment *treatments) {
    protector p = {.graph = graph, .treatments = treatments, .work = 1, .weights = 1};
    for (size_t i = 0; i < graph->count; i++) {
        p.work += work_of(graph->nodes[i]);
        p.weights += weights_of(graph->nodes[i]);
    }
    candidate *candidates = NULL;
    HN_TRY(HN_ALLOC(shop->arena, candidates, graph->count, shop->error));
    const size_t count = list_candidates(&p, candidates);
    hn_program *program = NULL;
    HN_TRY(hn_program_create(graph, shop->options, &program, shop->error));
    const hunch_status status = probe(shop, program, &p, budget.expected, candidates, count);
    hn_program_free(program);
    HN_TRY(status);
    choose(&p, budget, candidates, count);
    return HUNCH_OK;
}
