// From an ONNX file to a float graph.
#ifndef HUNCH_QUANT_ONNX_ONNX_H
#define HUNCH_QUANT_ONNX_ONNX_H

#include "core/graph/graph.h"

typedef struct hn_onnx hn_onnx;

// Parses a file into the arena, which the graphs made from it go on using.
hunch_status hn_onnx_read(hn_arena *arena, const char *path, hn_onnx **onnx, hunch_error *error);

// The shape that the file declares for its one input, with a batch of 1 and 0 for other free axes.
// If it declares none, that is `rank` free axes.
hunch_status hn_onnx_input_shape(const hn_onnx *onnx, size_t rank, hn_shape *shape,
                                 hunch_error *error);

// A tensor that is to be a named output of the graph.
typedef struct hn_onnx_extra {
    const char *name, *tensor;
} hn_onnx_extra;

// The part of the file to import, and what goes into it.
typedef struct hn_onnx_part {
    const char *from;    // A tensor's name, or NULL for the file's input.
    const char *to;      // A tensor's name, or NULL for the file's other outputs, end to end.
    hn_shape shape;      // Of the graph's input, which is NHWC if it is an image.
    bool channels_first; // Whether the file takes that image as NCHW.
    hn_onnx_extra extras[HN_MAX_NAMED_OUTPUTS];
    size_t extra_count;
} hn_onnx_part;

hunch_status hn_onnx_import(const hn_onnx *onnx, hn_onnx_part part, hn_graph *graph,
                            hunch_error *error);

#endif
