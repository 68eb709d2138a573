// A factor does not pass through SiLU or hardswish, so equalising alone would leave the tensors on
// both sides with one range for all their channels, and networks that use them cannot bear that.
//
// Such a node becomes one that scales each channel before and after. The conv before it then
// spreads every channel over -1 to 1, and the factors after it are free for equalising to choose.
#include "quant/precision/precision.h"

#define MARGIN 0.1F      // Of a channel's width, on each side, for images unlike those seen.
#define MOST_RATIO 32.0F // Between the widest channel and the narrowest.

// The input below which the result is 0, or as good as.
static float floor_of(const hn_node *activation) {
    return activation->op == HN_OP_HARDSWISH ? -3 : -12;
}

static bool suits(const hn_node *node, const hn_treatment *treatments) {
    if (node->op != HN_OP_SILU && node->op != HN_OP_HARDSWISH) {
        return false;
    }
    const hn_node *conv = node->inputs[0];
    return treatments[node->index].compute == HN_INT8 && conv->op == HN_OP_CONV &&
           conv->uses == 1 && !hn_node_is_clamped(conv);
}

// The inputs to cover in each channel are those within `reach` of `centre`. They include 0, as
// every survey does, so the span is never empty.
static void choose_spans(const hn_node *node, const hn_survey *survey, float share, float *reach,
                         float *centre) {
    const size_t channels = hn_shape_channels(node->shape);
    float widest = 0x1p-20F;
    for (size_t c = 0; c < channels; c++) {
        widest = fmaxf(widest, survey->high[c] - fmaxf(survey->low[c], floor_of(node)));
    }
    for (size_t c = 0; c < channels; c++) {
        const float width = survey->high[c] - survey->low[c];
        const float margin = fmaxf(share * width, (widest / MOST_RATIO - width) / 2);
        const float low = fmaxf(survey->low[c] - margin, floor_of(node));
        reach[c] = (survey->high[c] + margin - low) / 2;
        centre[c] = low + reach[c];
    }
}

static void scale(hn_builder *b, hn_node *node, const hn_survey *survey, float margin) {
    hn_node *conv = node->inputs[0];
    const size_t channels = hn_shape_channels(node->shape);
    float *reach = NULL;
    float *centre = NULL;
    hn_node *gain = hn_emit_constant(b, HN_SHAPE(channels), &reach);
    hn_node *bias = hn_emit_constant(b, HN_SHAPE(channels), &centre);
    if (!gain || !bias) {
        return;
    }
    choose_spans(node, survey, margin, reach, centre);
    hn_node *for_weights = hn_emit_reshape(b, gain, HN_SHAPE(channels, 1, 1, 1));
    hn_node *centred = hn_emit_binary(b, HN_OP_SUBTRACT, conv->inputs[2], bias);
    hn_replace_weights(conv, 1, hn_emit_binary(b, HN_OP_DIVIDE, conv->inputs[1], for_weights));
    hn_replace_weights(conv, 2, hn_emit_binary(b, HN_OP_DIVIDE, centred, gain));
    for (size_t c = 0; c < channels; c++) {
        survey->low[c] = -1;
        survey->high[c] = 127.0F / 128; // So that a step falls on -1, which may be the floor.
        survey->mean[c] = (survey->mean[c] - centre[c]) / reach[c];
    }
    hn_node *scaled = hn_emit(
        b, (hn_node){.op = node->op == HN_OP_SILU ? HN_OP_SCALED_SILU : HN_OP_SCALED_HARDSWISH,
                     .name = node->name,
                     HN_INPUTS(conv, gain, bias, hn_emit_filled(b, HN_SHAPE(channels), 1))});
    if (scaled) {
        scaled->index = node->index;
        scaled->uses = node->uses;
        *node = *scaled;
    }
}

hunch_status hn_scale_activations(const hn_workshop *shop, const hn_graph *graph,
                                  const hn_treatment *treatments, hn_survey *surveys) {
    hn_builder b = {.arena = shop->arena, .error = shop->error};
    for (size_t i = 0; i < graph->count; i++) {
        hn_node *node = graph->nodes[i];
        if (suits(node, treatments)) {
            scale(&b, node, &surveys[node->inputs[0]->index], MARGIN * hn_caution(shop));
        }
    }
    return b.status;
}
