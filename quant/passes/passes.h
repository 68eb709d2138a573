// Rewriting a float graph into a faster one that gives the same results.
#ifndef HUNCH_QUANT_PASSES_PASSES_H
#define HUNCH_QUANT_PASSES_PASSES_H

#include "core/model/model.h"
#include "quant/builder.h"

// With `preprocessing`, any scaling of each channel that opens the graph is moved into it.
hunch_status hn_optimise(hn_arena *arena, hn_graph *graph, hn_preprocessing *preprocessing,
                         hunch_error *error);

// Gives a node with the same result as `node`, or NULL if the rule does not apply. A rule makes new
// nodes and changes none, so it cannot harm another reader of what it looks through.
typedef hn_node *hn_rewrite(hn_builder *b, hn_node *node);

// Whether `node` is of this kind, and can vanish into its one reader with nothing lost.
static inline bool hn_is_absorbable(const hn_node *node, hn_op op) {
    return node->op == op && node->uses == 1 && node->format.scale == 0;
}

// recognise.c: operators that an exporter has spelled out.
hn_rewrite hn_recognise_activation, hn_recognise_layer_norm;

// attention.c
hn_rewrite hn_recognise_attention;

// affine.c: a scale and a shift for each channel, as batch norm leaves them.
hn_rewrite hn_make_affine, hn_fold_affine_back, hn_fold_affine_forward;

// fuse.c
hn_rewrite hn_fuse_clamp, hn_fuse_pad, hn_fuse_pool_border, hn_flatten_concat,
    hn_merge_dense_layers, hn_pool_later;

// moves.c
hn_rewrite hn_fuse_moves, hn_slice_sooner, hn_patches_to_rows;

// Makes the readers of equal slices read one, and says whether any changed.
bool hn_share_slices(hn_graph *graph);

// input.c. Gives the first convolution if it should now read the input directly, or else NULL.
hn_node *hn_absorb_input_scaling(hn_builder *b, const hn_graph *graph,
                                 hn_preprocessing *preprocessing);

#endif
