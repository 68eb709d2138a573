// Kernels for x86 CPUs with AVX-512 VNNI. XNNPACK's are as fast on wide 3x3 layers, but leave large
// gaps on first layers, small images, depthwise layers and attention, and pack their weights
// slowly. Static int8 gives the same bits as XNNPACK. Only choose.c may run on other CPUs.
#ifndef HUNCH_RUNTIME_VNNI_VNNI_H
#define HUNCH_RUNTIME_VNNI_VNNI_H

#include "runtime/ops/ops.h"

// The kernel for a node, or NULL if there is none for it or for this CPU.
hn_prepare *hn_vnni_choose(const hn_node *node);

hn_prepare hn_vnni_attention;
hn_prepare hn_vnni_conv;
hn_prepare hn_vnni_depthwise;
hn_prepare hn_vnni_max_pool;

#endif
