#include "runtime/memory.h"

#include "core/half.h"
#include "runtime/threads/job.h"

// A node's result lies `offset` bytes into the buffer of node `owner`, which may be itself.
typedef struct slot {
    size_t owner, offset;
    bool disposable; // Nothing reads these bytes but this node's consumers.

    size_t size, start; // For an owner: its buffer, within the block that all of them share,
    size_t last_use;    // the last node that needs it,
    bool allotted;      // and whether `start` has been chosen.
} slot;

void *hn_aligned_alloc(hn_arena *arena, size_t size) {
    char *bytes = size < SIZE_MAX / 2 ? hn_arena_alloc(arena, size + HN_CACHE_LINE, 1) : NULL;
    return bytes ? bytes + -(uintptr_t)bytes % HN_CACHE_LINE : NULL;
}

static bool is_view(const hn_node *node, const hn_place *places) {
    const hn_type type = places[node->index].type;
    return node->op == HN_OP_RESHAPE || (node->op == HN_OP_CONVERT && type != HN_INT8 &&
                                         type == places[node->inputs[0]->index].type);
}

// The input that a node can write its result over, or NULL.
static const hn_node *spent_input(const hn_node *node, const slot *slots) {
    const bool element_wise = hn_op_is_unary(node->op) || hn_op_is_binary(node->op) ||
                              hn_op_is_scaled_activation(node->op) || node->op == HN_OP_SOFTMAX ||
                              node->op == HN_OP_LAYER_NORM;
    for (size_t i = 0; element_wise && i < hn_node_data_inputs(node); i++) {
        const hn_node *input = node->inputs[i];
        if (input->uses == 1 && slots[input->index].disposable &&
            hn_shape_count(input->shape) == hn_shape_count(node->shape)) {
            return input;
        }
    }
    return NULL;
}

static void embed_parts(const hn_node *concat, slot *slots, hn_place *places) {
    size_t channel = 0;
    for (size_t i = 0; i < concat->input_count; i++) {
        const hn_node *part = concat->inputs[i];
        if (part->uses == 1 && (part->op == HN_OP_CONV || part->op == HN_OP_MAX_POOL)) {
            slots[part->index].owner = concat->index;
            slots[part->index].offset = channel * hn_type_size(places[part->index].type);
            places[part->index].stride = hn_shape_channels(concat->shape);
        }
        channel += hn_shape_channels(part->shape);
    }
}

static void choose_owners(const hn_graph *graph, slot *slots, hn_place *places) {
    for (size_t i = 0; i < graph->count; i++) {
        const hn_node *node = graph->nodes[i];
        const hn_node *host = is_view(node, places) ? node->inputs[0] : spent_input(node, slots);
        slots[i] = (slot){
            .owner = host ? slots[host->index].owner : i,
            .disposable =
                host ? host->uses == 1 && slots[host->index].disposable : node->input_count > 0,
            .size = hn_round_up(hn_shape_count(node->shape) * hn_type_size(places[i].type),
                                HN_CACHE_LINE),
        };
        if (node->op == HN_OP_CONCAT && node->attributes.axis + 1 == node->shape.rank) {
            embed_parts(node, slots, places);
        }
        for (size_t j = 0; j < hn_node_data_inputs(node); j++) {
            slots[slots[node->inputs[j]->index].owner].last_use = i;
        }
    }
    slots[graph->input->index].last_use = SIZE_MAX;
    slots[slots[graph->output->index].owner].last_use = SIZE_MAX;
    for (size_t i = 0; i < graph->named_count; i++) {
        slots[slots[graph->named[i].node->index].owner].last_use = SIZE_MAX;
    }
}

// The buffers that are in use, in the order of their starts.
typedef struct occupancy {
    slot **buffers;
    size_t count;
    size_t size; // The highest end there has been.
} occupancy;

// Frees the buffers that node `now` is past, and gives `buffer` the first gap that holds it.
static void allot(occupancy *in_use, slot *buffer, size_t now) {
    size_t kept = 0;
    for (size_t i = 0; i < in_use->count; i++) {
        if (in_use->buffers[i]->last_use >= now) {
            in_use->buffers[kept++] = in_use->buffers[i];
        }
    }
    size_t at = 0;
    for (; at < kept && in_use->buffers[at]->start - buffer->start < buffer->size; at++) {
        buffer->start = in_use->buffers[at]->start + in_use->buffers[at]->size;
    }
    for (size_t i = kept; i > at; i--) {
        in_use->buffers[i] = in_use->buffers[i - 1];
    }
    in_use->buffers[at] = buffer;
    in_use->count = kept + 1;
    buffer->allotted = true;
    if (buffer->start + buffer->size > in_use->size) {
        in_use->size = buffer->start + buffer->size;
    }
}

// Weights are widened as they are packed. This is for the constants that are read on every run.
static hunch_status widen_constant(const hn_node *constant, hn_arena *arena, hn_place *place,
                                   hunch_error *error) {
    if (constant->format.type == place->type || place->data != constant->data) {
        return HUNCH_OK;
    }
    float *wide = NULL;
    HN_TRY(HN_ALLOC(arena, wide, hn_shape_count(constant->shape), error));
    hn_halves_to_floats(constant->data, wide, hn_shape_count(constant->shape));
    place->data = wide;
    return HUNCH_OK;
}

static hunch_status place_constants(const hn_graph *graph, hn_arena *arena, hn_place *places,
                                    hunch_error *error) {
    for (size_t i = 0; i < graph->count; i++) {
        const hn_node *node = graph->nodes[i];
        places[i].data = (void *)node->data;
        for (size_t j = 0; j < hn_node_data_inputs(node); j++) {
            const hn_node *input = node->inputs[j];
            if (input->op == HN_OP_CONSTANT) {
                HN_TRY(widen_constant(input, arena, &places[input->index], error));
            }
        }
    }
    return HUNCH_OK;
}

hunch_status hn_memory_plan(const hn_graph *graph, bool fp16, hn_arena *arena, hn_place *places,
                            hunch_error *error) {
    slot *slots = NULL;
    HN_TRY(HN_ALLOC(arena, slots, graph->count, error));
    occupancy in_use = {.buffers = hn_arena_alloc(arena, graph->count, sizeof(slot *))};
    if (!in_use.buffers) {
        return hn_out_of_memory(error);
    }
    for (size_t i = 0; i < graph->count; i++) {
        const hn_type type = graph->nodes[i]->format.type;
        places[i].type = type == HN_FP16 && !fp16 ? HN_FP32 : type;
        places[i].stride = hn_shape_channels(graph->nodes[i]->shape);
    }
    HN_TRY(place_constants(graph, arena, places, error));
    choose_owners(graph, slots, places);
    allot(&in_use, &slots[graph->input->index], 0);
    for (size_t i = 0; i < graph->count && in_use.size <= HN_MAX_ACTIVATION_BYTES; i++) {
        const size_t owner = slots[i].owner;
        if (!slots[owner].allotted && graph->nodes[owner]->op != HN_OP_CONSTANT) {
            allot(&in_use, &slots[owner], i);
        }
    }
    if (in_use.size > HN_MAX_ACTIVATION_BYTES) {
        return hn_fail(error, HUNCH_ERROR_LIMIT,
                       "the graph's tensors need more than %zu MiB at once",
                       HN_MAX_ACTIVATION_BYTES >> 20);
    }
    char *block = hn_aligned_alloc(arena, in_use.size);
    if (!block) {
        return hn_out_of_memory(error);
    }
    for (size_t i = 0; i < graph->count; i++) {
        const size_t owner = slots[i].owner;
        places[i].data = slots[owner].allotted ? block + slots[owner].start + slots[i].offset
                                               : places[owner].data;
    }
    return HUNCH_OK;
}
