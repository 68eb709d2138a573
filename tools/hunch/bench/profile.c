// The time that each of the backbone's operators takes.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/model/format.h"
#include "core/model/model.h"
#include "runtime/cpu.h"
#include "runtime/engine.h"
#include "tools/common/output.h"
#include "tools/hunch/bench/bench.h"

typedef struct stopwatch {
    float *seconds; // [node][run], from the present run's column.
    size_t runs;
    double start;
} stopwatch;

static void see(void *context, const hn_node *node, hn_place place) {
    (void)place;
    stopwatch *watch = context;
    watch->seconds[node->index * watch->runs] = (float)(cli_now() - watch->start);
    watch->start = cli_now();
}

static cli_operator describe(const hn_node *node, hn_method method, double seconds) {
    const hn_type stored = node->inputs[0]->format.type;
    const bool widened = stored == HN_FP16 && !hn_cpu_describe().fp16_arithmetic;
    cli_operator row = {.type = hn_type_names[widened ? HN_FP32 : stored],
                        .kernel = method.name,
                        .input = node->inputs[0]->shape,
                        .output = node->shape,
                        .macs = hn_node_macs(node),
                        .seconds = seconds};
    snprintf(row.name, sizeof row.name, "%s", node->name);
    snprintf(row.kind, sizeof row.kind, "%s", hn_node_kind(node).text);
    if (node->op == HN_OP_CONV && stored != HN_INT8 && node->inputs[1]->format.type == HN_INT8) {
        row.type = "dynamic int8";
    }
    return row;
}

static hunch_status profile(const hn_graph *graph, hunch_engine *engine, size_t runs,
                            hn_arena *arena, cli_profile *result, hunch_error *error) {
    float *seconds = NULL;
    HN_TRY(HN_ALLOC(arena, seconds, graph->count * runs, error));
    for (size_t run = 0; run < runs; run++) {
        stopwatch watch = {.seconds = seconds + run, .runs = runs, .start = cli_now()};
        hunch_outputs outputs;
        HN_TRY(hn_engine_observe(engine, (hn_observer){see, &watch}, &outputs, error));
    }
    for (size_t i = 0; i < graph->count; i++) {
        const hn_node *node = graph->nodes[i];
        if (node->input_count > 0 && node->op != HN_OP_RESHAPE) {
            const double median = cli_percentiles(seconds + i * runs, runs).p50;
            result->operators[result->count++] =
                describe(node, hn_engine_methods(engine)[i], median);
        }
    }
    return HUNCH_OK;
}

hunch_status cli_profile_backbone(const hunch_model *model, hunch_engine *engine, size_t runs,
                                  cli_profile *result, hunch_error *error) {
    hn_arena arena = {0};
    const hunch_status status = profile(model->graph, engine, runs, &arena, result, error);
    hn_arena_free(&arena);
    return status;
}

static double gmacs_a_second(const cli_operator *row) {
    return row->macs > 0 && row->seconds > 0 ? row->macs / row->seconds / 1e9 : NAN;
}

static json_t *shape_json(hn_shape shape) {
    json_t *dims = json_array();
    for (size_t i = 0; i < shape.rank; i++) {
        hn_json_append(&dims, json_integer((json_int_t)shape.dims[i]));
    }
    return dims;
}

json_t *cli_profile_json(const cli_profile *profile) {
    json_t *rows = json_array();
    for (const cli_operator *o = profile->operators; o < profile->operators + profile->count; o++) {
        // clang-format off
        hn_json_append(&rows, json_pack("{s:o, s:s, s:s, s:s, s:o, s:o, s:I, s:f, s:o}",
            "name", hn_json_text(o->name),
            "operator", o->kind,
            "type", o->type,
            "kernel", o->kernel,
            "input", shape_json(o->input),
            "output", shape_json(o->output),
            "macs", (json_int_t)o->macs,
            "median_us", o->seconds * 1e6,
            "gmac_per_second", hn_json_number(gmacs_a_second(o))));
        // clang-format on
    }
    return rows;
}

static void print_figures(const cli_operator *row, double total_seconds) {
    printf("| %-18s | %-12s |", row->kind, row->type);
    cli_print_cell(row->seconds * 1e6, 1);
    cli_print_cell(100 * row->seconds / total_seconds, 1);
    cli_print_cell(gmacs_a_second(row), 1);
}

static void print_heading(const char *more, const char *more_rule) {
    printf("\n| Operator           | Type         |        µs |         %% |    GMAC/s |%s\n"
           "|--------------------|--------------|----------:|----------:|----------:|%s\n",
           more, more_rule);
}

// The sum over operators of one kind and type.
typedef struct total {
    cli_operator sum;
    size_t count;
} total;

enum {
    MOST_KINDS = 64 // Any further kinds count only towards the whole.
};

static void add(total *t, const cli_operator *row) {
    t->sum.macs += row->macs;
    t->sum.seconds += row->seconds;
    t->count++;
}

static int slower_first(const void *a, const void *b) {
    const double first = ((const total *)a)->sum.seconds, second = ((const total *)b)->sum.seconds;
    return (first < second) - (first > second);
}

static size_t sum_by_kind(const cli_profile *profile, total kinds[static MOST_KINDS]) {
    size_t count = 0;
    for (const cli_operator *o = profile->operators; o < profile->operators + profile->count; o++) {
        size_t i = 0;
        while (i < count && (strcmp(kinds[i].sum.kind, o->kind) != 0 ||
                             strcmp(kinds[i].sum.type, o->type) != 0)) {
            i++;
        }
        if (i < count) {
            add(&kinds[i], o);
        } else if (count < MOST_KINDS) {
            kinds[count++] = (total){*o, 1};
        }
    }
    qsort(kinds, count, sizeof *kinds, slower_first);
    return count;
}

void cli_print_profile(const cli_profile *profile) {
    const cli_operator *end = profile->operators + profile->count;
    total whole = {.sum = {.kind = "all", .type = ""}};
    for (const cli_operator *o = profile->operators; o < end; o++) {
        add(&whole, o);
    }
    print_heading(" Kernel       | Input                | Output               | Name |",
                  "--------------|----------------------|----------------------|------|");
    for (const cli_operator *o = profile->operators; o < end; o++) {
        print_figures(o, whole.sum.seconds);
        printf(" %-12s | %-20s | %-20s | ", o->kernel, hn_shape_format(o->input).text,
               hn_shape_format(o->output).text);
        cli_print_markdown(o->name);
        puts(" |");
    }

    total kinds[MOST_KINDS + 1];
    const size_t count = sum_by_kind(profile, kinds);
    kinds[count] = whole;
    print_heading(" Count |", "------:|");
    for (size_t i = 0; i <= count; i++) {
        print_figures(&kinds[i].sum, whole.sum.seconds);
        printf(" %5zu |\n", kinds[i].count);
    }
}
