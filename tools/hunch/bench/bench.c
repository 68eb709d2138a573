#include "tools/hunch/bench/bench.h"

#include <stdlib.h>

#include "runtime/kernels/sets.h"
#include "tools/common/output.h"
#include "tools/hunch/inputs.h"

enum {
    MODEL,
    IMAGE,
    THREADS,
    COMPARE,
    RUNS,
    DURATION,
    PROFILE,
    KERNELS,
    POLICY,
    REGION,
    FLIP,
    JSON
};

static const cli_flag flags[] = {
    [MODEL] = CLI_MODEL_OPERAND,
    [IMAGE] = {.value = "IMAGE", .help = "An image to time (default: a generated camera frame)"},
    [THREADS] = {.name = "threads",
                 .value = "N",
                 .type = CLI_INTEGER,
                 .commas = true,
                 .positive = true,
                 .most = CLI_MAX_THREADS,
                 .help =
                     "Measure with each of these numbers of threads (default: one for each core)"},
    [COMPARE] = {.name = "compare",
                 .value = "MODEL",
                 .repeats = true,
                 .help = "Also measure this model, such as another precision"},
    [RUNS] = {.name = "runs",
              .value = "N",
              .type = CLI_INTEGER,
              .positive = true,
              .fallback = "100",
              .help = "How many cases to time, after the cold one"},
    [DURATION] =
        {.name = "duration",
         .value = "SECONDS",
         .type = CLI_NUMBER,
         .positive = true,
         .help =
             "Keep each measurement up for this long instead, and show how speed and heat change"},
    [PROFILE] = {.name = "profile", .help = "Also time each of the backbone's operators"},
    [KERNELS] = {.name = "kernels",
                 .help = "Time and check each kernel set that this processor can run"},
    [POLICY] = CLI_POLICY_FLAG,
    [REGION] = CLI_REGION_FLAG,
    [FLIP] = CLI_FLIP_FLAG,
    [JSON] = CLI_JSON_FLAG,
};

typedef struct sweep {
    const cli_value *args;
    hunch_image image;
    hn_bytes image_bytes;
    cli_measurement **done;
    size_t count;
} sweep;

static hunch_status report_latest(const sweep *s, hunch_error *error) {
    const cli_measurement *m = s->done[s->count - 1];
    if (s->args[JSON].given) {
        return cli_json_print(cli_measurement_json(m), error);
    }
    if (s->count == 1) {
        cli_print_bench_heading(m);
    }
    if (!m->setup.kernels || m->setup.profile || m->setup.duration > 0) {
        cli_print_measurement(m);
    }
    return cli_flush(error);
}

static hunch_status measure(sweep *s, const cli_bench_setup *setup, hunch_error *error) {
    HN_TRY(cli_measure(setup, &s->done[s->count], error));
    s->count++;
    return report_latest(s, error);
}

static hunch_status sweep_kernels(sweep *s, cli_bench_setup setup, hunch_error *error) {
    HN_TRY(hn_cpu_start(error));
    for (size_t i = 0; i < hn_kernel_set_count; i++) {
        setup.kernels = hn_kernel_sets[i]->name;
        HN_TRY(hn_kernel_set_runs_here(hn_kernel_sets[i]) ? measure(s, &setup, error) : HUNCH_OK);
    }
    return HUNCH_OK;
}

// Of the model that was measured last. A head alone has no threads.
static bool has_backbone(const sweep *s) {
    return s->count > 0 && s->done[s->count - 1]->precision;
}

static hunch_status sweep_threads(sweep *s, cli_bench_setup setup, hunch_error *error) {
    const cli_value *threads = &s->args[THREADS];
    size_t i = 0;
    do {
        setup.threads = threads->given ? threads->all[i].integer : 0;
        HN_TRY(s->args[KERNELS].given ? sweep_kernels(s, setup, error) : measure(s, &setup, error));
    } while (++i < threads->count && has_backbone(s));
    return HUNCH_OK;
}

static hunch_status sweep_models(sweep *s, hunch_error *error) {
    const cli_value *args = s->args;
    s->done = calloc((1 + args[COMPARE].count) * (1 + args[THREADS].count) * hn_kernel_set_count,
                     sizeof(void *));
    if (!s->done) {
        return hn_out_of_memory(error);
    }
    cli_bench_setup setup = {.policy_path = args[POLICY].text,
                             .runs = args[RUNS].integer,
                             .duration = args[DURATION].number,
                             .profile = args[PROFILE].given};
    if (args[IMAGE].given) {
        HN_TRY(cli_open_image(args[IMAGE].text, &s->image, &s->image_bytes, error));
        setup.image = &s->image;
    }
    for (size_t i = 0; i <= args[COMPARE].count; i++) {
        setup.model_path = i == 0 ? args[MODEL].text : args[COMPARE].all[i - 1].text;
        HN_TRY(sweep_threads(s, setup, error));
    }
    if ((s->count > 1 || args[KERNELS].given) && !args[JSON].given) {
        (args[KERNELS].given ? cli_print_kernel_comparison : cli_print_comparison)(s->done,
                                                                                   s->count);
    }
    for (size_t i = 0; args[KERNELS].given && i < s->count; i++) {
        if (!s->done[i]->right) {
            return hn_unsupported(error, "the set %s is wrong on this CPU",
                                  s->done[i]->setup.kernels);
        }
    }
    return HUNCH_OK;
}

static int run(const cli_value *args) {
    if (args[RUNS].given && args[DURATION].given) {
        return cli_bad_usage("give --runs or --duration, not both");
    }
    if ((args[REGION].given || args[FLIP].given) && !args[IMAGE].given) {
        return cli_bad_usage("--region and --flip need an IMAGE");
    }
    sweep s = {.args = args,
               .image = {.region = args[REGION].region, .flip = args[FLIP].given, .force = true}};
    hunch_error error;
    const hunch_status status = sweep_models(&s, &error);
    for (size_t i = 0; i < s.count; i++) {
        cli_measurement_free(s.done[i]);
    }
    free((void *)s.done);
    free(s.image_bytes.data);
    return cli_report(status, &error);
}

const cli_command cli_bench_command = {
    .name = "bench",
    .summary = "Measure the time that each stage takes, and the memory",
    .details = "Examples:\n"
               "  hunch bench birds crow.jpg --threads 1,2,4 --compare birds-fp16.hunch\n"
               "  hunch bench birds --duration 600\n"
               "  hunch bench birds --kernels --compare birds-small\n"
               "  hunch bench birds --threads 1 --profile\n",
    CLI_FLAGS(flags),
    .run = run,
};
