// The drivers: they divide a node into pieces that suit the caches and the threads, and hand those
// to a set's loops. Static int8 gives the same bits as XNNPACK does on x86.
#ifndef HUNCH_RUNTIME_KERNELS_DRIVERS_H
#define HUNCH_RUNTIME_KERNELS_DRIVERS_H

#include "runtime/kernels/kernels.h"
#include "runtime/site.h"

hn_prepare hn_drive_attention;
hn_prepare hn_drive_byte_attention;
hn_prepare hn_drive_bytes;
hn_prepare hn_drive_depthwise;
hn_prepare hn_drive_gate; // An int8 tensor times one value for each channel.
hn_prepare hn_drive_gelu;
hn_prepare hn_drive_max_pool;
hn_prepare hn_drive_sliding;
hn_prepare hn_drive_taps;
hn_prepare hn_drive_winograd;
hn_prepare hn_drive_words;

// From the product of two int8 inputs' steps to the result's.
static inline float hn_gate_scale(const hn_node *node) {
    return node->inputs[0]->format.scale * node->inputs[1]->format.scale / node->format.scale;
}

#endif
