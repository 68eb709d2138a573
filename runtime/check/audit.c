#include "runtime/check/audit.h"

#include <stdlib.h>

#include "core/sizes.h"
#include "core/split_mix.h"
#include "runtime/check/plain.h"

typedef struct audit {
    const hn_graph *graph;
    const hn_place *places;
    const hn_method *methods;
    size_t samples;
    hn_estimate *estimates; // For the next node, which may write over its input.
    hunch_status status;
    hunch_error *error;
} audit;

static size_t samples_of(const audit *a, const hn_node *node) {
    return node->input_count ? hn_least(a->samples, hn_shape_count(node->shape)) : 0;
}

// One from each even share of the elements, and the very last, where remainders go wrong.
static size_t sample_at(const audit *a, const hn_node *node, size_t sample) {
    const size_t count = samples_of(a, node);
    const hn_span share = hn_deal(hn_shape_count(node->shape), sample, count);
    return share.first + (sample + 1 == count ? share.count - 1
                                              : hn_split_mix(node->index, sample) % share.count);
}

static void estimate_from(audit *a, size_t index) {
    while (index < a->graph->count && a->graph->nodes[index]->op == HN_OP_CONSTANT) {
        index++;
    }
    for (size_t i = 0; index < a->graph->count && i < samples_of(a, a->graph->nodes[index]); i++) {
        const hn_node *node = a->graph->nodes[index];
        a->estimates[i] =
            hn_plain_estimate(node, a->methods[index], a->places, sample_at(a, node, i));
    }
}

static void see(void *context, const hn_node *node, hn_place place) {
    (void)place;
    audit *a = context;
    for (size_t i = 0; a->status == HUNCH_OK && i < samples_of(a, node); i++) {
        const hn_estimate right = a->estimates[i];
        const double found = hn_plain_read(node, a->places, sample_at(a, node, i));
        if (!(fabs(found - right.value) <= right.slack) && isfinite(right.slack)) {
            const char *kernel = a->methods[node->index].name;
            a->status = hn_unsupported(
                a->error,
                "node \"%s\" (%s) is computed wrongly on this CPU: the kernel \"%s\" gave %g for %g",
                node->name, hn_op_name(node->op), kernel ? kernel : "none", found, right.value);
        }
    }
    if (a->status == HUNCH_OK) {
        estimate_from(a, node->index + 1);
    }
}

hunch_status hn_audit(const hn_graph *graph, hn_program *program, size_t samples,
                      hunch_error *error) {
    audit a = {
        .graph = graph,
        .places = hn_program_places(program),
        .methods = hn_program_methods(program),
        .samples = samples,
        .estimates = calloc(samples, sizeof(hn_estimate)),
        .error = error,
    };
    if (!a.estimates) {
        return hn_out_of_memory(error);
    }
    estimate_from(&a, 0);
    const hunch_status status = hn_program_run(program, (hn_observer){see, &a}, error);
    free(a.estimates);
    return status == HUNCH_OK ? a.status : status;
}
