// The ONNX files that a manifest names, as its model's finder, backbone and head.
#ifndef HUNCH_QUANT_NETWORKS_H
#define HUNCH_QUANT_NETWORKS_H

#include "core/graph/graph.h"
#include "quant/manifest.h"

// Gives the manifest's model its head and, unless it has none, its backbone in fp32 and the rest of
// its preprocessing. `path` is the manifest's own, for messages. `squashed` is set if the backbone
// ended in a sigmoid, which has been cut off.
hunch_status hn_networks_load(const hn_manifest *manifest, const char *path, bool *squashed,
                              hunch_error *error);

// Reads a graph that is a chain of dense layers into `model->head`. `squashes` says whether it
// begins with a sigmoid, which is left out.
hunch_status hn_head_from_graph(hunch_model *model, const hn_graph *graph, bool *squashes,
                                hunch_error *error);

#endif
