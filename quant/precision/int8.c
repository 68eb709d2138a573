// Lowering to int8. A convolutional network gets a fixed range for each tensor, and stays in int8
// from layer to layer. A transformer's tokens differ too much for that, so it stays in fp32 and
// each dense layer quantises its input as it arrives.
#include "quant/precision/precision.h"

enum {
    MOST_TRIAL_IMAGES = 32,
};

// The RMS error of the outputs, over their spread, up to which nothing is left in float.
#define HARMLESS_ERROR 0.06

// A convolutional network may end in attention, with up to this share of its work from there on.
#define TAIL_SHARE 0.05

// Marks the nodes that follow from a layer norm or from attention, and says whether those are
// enough to make the graph a transformer.
static bool mark_attentive(const hn_graph *graph, bool *marked) {
    double macs[2] = {0};
    for (size_t i = 0; i < graph->count; i++) {
        const hn_node *node = graph->nodes[i];
        marked[i] = node->op == HN_OP_LAYER_NORM || node->op == HN_OP_MATMUL ||
                    node->op == HN_OP_ATTENTION || node->op == HN_OP_SOFTMAX;
        for (size_t j = 0; j < node->input_count; j++) {
            marked[i] |= marked[node->inputs[j]->index];
        }
        macs[marked[i]] += hn_node_macs(node);
    }
    return macs[true] > TAIL_SHARE * (macs[false] + macs[true]);
}

// Marks the nodes whose results reach an output, or attention's arithmetic, with no sum after them
// to even out their rounding, as a finder's boxes do.
static void mark_last(const hn_graph *graph, const bool *attentive, bool *marked) {
    marked[graph->output->index] = true;
    for (size_t i = 0; i < graph->named_count; i++) {
        marked[graph->named[i].node->index] = true;
    }
    for (size_t i = graph->count; i-- > 0;) {
        const hn_node *node = graph->nodes[i];
        const bool sums = hn_node_macs(node) > (double)hn_shape_count(node->shape) ||
                          node->op == HN_OP_MEAN || node->op == HN_OP_MAX_POOL;
        for (size_t j = 0; j < node->input_count; j++) {
            marked[node->inputs[j]->index] |= (marked[i] || attentive[i]) && !sums;
        }
    }
}

// Takes the scales of a QDQ graph, and says whether it is one.
static bool take_stated_scales(const hn_graph *graph, hn_treatment *treatments) {
    bool any = false;
    for (size_t i = 0; i < graph->count; i++) {
        const hn_node *node = graph->nodes[i];
        hn_treatment *treatment = &treatments[i];
        if (node->format.scale > 0) {
            treatment->int8 = (hn_format){HN_INT8, node->format.scale, node->format.zero_point};
            any = true;
        } else if (hn_op_keeps_format(node->op) && node->input_count == 1) {
            treatment->int8 = treatments[node->inputs[0]->index].int8;
        }
        treatment->compute = HN_INT8;
    }
    return any;
}

// Layers on pooled features are cheap and come last, where rounding shows most, so they are
// dynamic.
static hunch_status treat_by_default(const hn_workshop *shop, bool *dynamic,
                                     hn_treatment *treatments) {
    const hn_graph *graph = shop->network.graph;
    bool *attentive = NULL;
    bool *last = NULL;
    HN_TRY(HN_ALLOC(shop->arena, attentive, graph->count, shop->error));
    HN_TRY(HN_ALLOC(shop->arena, last, graph->count, shop->error));
    *dynamic = mark_attentive(graph, attentive);
    mark_last(graph, attentive, last);
    for (size_t i = 0; i < graph->count; i++) {
        const hn_node *node = graph->nodes[i];
        const bool late = attentive[i] || last[i] || hn_shape_rows(node->shape) == 1;
        treatments[i].compute = *dynamic || late ? HN_FP32 : HN_INT8;
        if (node->op == HN_OP_CONV) {
            const hn_conv conv = hn_conv_of(node);
            const bool wide =
                conv.groups == 1 && (conv.pointwise || treatments[i].compute == HN_FP32);
            treatments[i].weights = wide ? HN_INT8 : HN_FP16;
        }
    }
    return HUNCH_OK;
}

// A part that only a concatenation reads is made in its format, and so can be written in place.
static void share_concat_formats(const hn_graph *graph, hn_treatment *treatments) {
    for (size_t i = graph->count; i-- > 0;) {
        const hn_node *node = graph->nodes[i];
        for (size_t j = 0; node->op == HN_OP_CONCAT && j < node->input_count; j++) {
            if (node->inputs[j]->uses == 1 && !hn_is_constant(node->inputs[j])) {
                treatments[node->inputs[j]->index].int8 = treatments[i].int8;
            }
        }
    }
}

static hunch_status calibrate(const hn_workshop *shop, const hn_graph *graph, bool dynamic,
                              hn_treatment *treatments, float *outputs) {
    hn_survey *surveys = NULL;
    HN_TRY(hn_survey_graph(shop, graph, &surveys, outputs));
    HN_TRY(hn_scale_activations(shop, graph, treatments, surveys));
    HN_TRY(hn_equalise(shop, graph, surveys));
    for (size_t i = 0; i < graph->count; i++) {
        treatments[i].mean = surveys[i].mean;
    }
    if (!dynamic) {
        HN_TRY(hn_choose_ranges(shop, graph, surveys, treatments));
        share_concat_formats(graph, treatments);
    }
    return HUNCH_OK;
}

static hunch_status lower_calibrated(const hn_workshop *shop, const hn_graph *graph, bool dynamic,
                                     hn_treatment *treatments, hn_graph *lowered) {
    const size_t concepts = hn_output_count(shop);
    const hn_samples trial = hn_samples_first(shop->calibration, MOST_TRIAL_IMAGES);
    float *expected = NULL;
    float *outputs = NULL;
    HN_TRY(HN_ALLOC(shop->arena, expected, shop->calibration.count * concepts, shop->error));
    HN_TRY(HN_ALLOC(shop->arena, outputs, trial.count * concepts, shop->error));
    HN_TRY(calibrate(shop, graph, dynamic, treatments, expected));
    HN_TRY(hn_rebuild(shop, graph, treatments, lowered));
    HN_TRY(hn_run_graph(shop, lowered,
                        (hn_pass){.stage = "Trying int8", .samples = trial, .outputs = outputs}));
    const hn_error_budget budget = {
        .expected = expected,
        .measured = hn_outputs_difference(expected, outputs, trial.count * concepts),
        .allowed = HARMLESS_ERROR * HARMLESS_ERROR *
                   hn_outputs_variance(expected, shop->calibration.count, concepts),
        .most_cost = INFINITY,
    };
    if (budget.measured <= budget.allowed) {
        return HUNCH_OK;
    }
    HN_TRY(hn_protect(shop, graph, budget, treatments));
    return hn_rebuild(shop, graph, treatments, lowered);
}

hunch_status hn_lower_to_int8(const hn_workshop *shop, hn_graph *lowered, size_t *calibrated) {
    const hn_graph *graph = shop->network.graph;
    bool dynamic = false;
    hn_treatment *treatments = NULL;
    HN_TRY(HN_ALLOC(shop->arena, treatments, graph->count, shop->error));
    if (take_stated_scales(graph, treatments)) {
        return hn_rebuild(shop, graph, treatments, lowered);
    }
    HN_TRY(treat_by_default(shop, &dynamic, treatments));
    *calibrated = shop->calibration.count;
    if (shop->calibration.count > 0) {
        return lower_calibrated(shop, graph, dynamic, treatments, lowered);
    }
    return dynamic ? hn_rebuild(shop, graph, treatments, lowered)
                   : hn_fail(shop->error, HUNCH_ERROR_ARGUMENT,
                             "int8 needs typical images to choose its ranges on: give --calibrate "
                             "a folder or a table of them, or use --precision fp16");
}
