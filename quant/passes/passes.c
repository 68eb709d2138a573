#include "quant/passes/passes.h"

enum {
    MOST_ROUNDS = 32,
};

// Applies the first rule that fits to each node, and says whether any did.
static bool rewrite_once(hn_builder *b, hn_graph *graph, hn_rewrite *const *rules, size_t count) {
    hn_node **replacements = hn_builder_alloc(b, graph->count, sizeof(hn_node *));
    bool changed = false;
    for (size_t i = 0; replacements && i < graph->count; i++) {
        hn_node *node = graph->nodes[i];
        for (size_t j = 0; j < node->input_count; j++) {
            node->inputs[j] = replacements[node->inputs[j]->index];
        }
        b->name = node->name;
        hn_node *replacement = NULL;
        for (size_t r = 0; r < count && !replacement; r++) {
            replacement = rules[r](b, node);
        }
        if (replacement) {
            replacement->uses += node->uses;
            replacement->format = node->format.scale != 0 ? node->format : replacement->format;
            changed = true;
        }
        replacements[i] = replacement ? replacement : node;
    }
    if (replacements && b->status == HUNCH_OK) {
        graph->output = replacements[graph->output->index];
        for (size_t i = 0; i < graph->named_count; i++) {
            graph->named[i].node = replacements[graph->named[i].node->index];
        }
        b->status = hn_graph_order(b->arena, graph, b->error);
    }
    if (b->status == HUNCH_OK && hn_share_slices(graph)) {
        b->status = hn_graph_order(b->arena, graph, b->error);
        changed = true;
    }
    return changed && b->status == HUNCH_OK;
}

static void rewrite(hn_builder *b, hn_graph *graph, hn_rewrite *const *rules, size_t count) {
    for (size_t round = 0; round < MOST_ROUNDS && rewrite_once(b, graph, rules, count); round++) {
    }
}

hunch_status hn_optimise(hn_arena *arena, hn_graph *graph, hn_preprocessing *preprocessing,
                         hunch_error *error) {
    static hn_rewrite *const recognisers[] = {hn_recognise_activation, hn_recognise_layer_norm,
                                              hn_recognise_attention};
    static hn_rewrite *const fusions[] = {
        hn_make_affine, hn_fold_affine_back, hn_fold_affine_forward, hn_fuse_clamp,
        hn_fuse_pad,    hn_flatten_concat,   hn_merge_dense_layers,  hn_pool_later,
        hn_fuse_moves,  hn_slice_sooner,     hn_patches_to_rows,     hn_fuse_pool_border,
    };
    hn_builder b = {.arena = arena, .error = error};
    hn_node *first = preprocessing ? hn_absorb_input_scaling(&b, graph, preprocessing) : NULL;
    if (first) {
        first->inputs[0] = graph->input;
        HN_TRY(hn_graph_order(arena, graph, error));
    }
    rewrite(&b, graph, recognisers, HN_COUNT(recognisers));
    rewrite(&b, graph, fusions, HN_COUNT(fusions));
    return b.status;
}
