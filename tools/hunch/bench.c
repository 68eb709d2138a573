#include "tools/hunch/bench.h"

#include <stdlib.h>

#include "tools/hunch/inputs.h"
#include "tools/hunch/output.h"

enum {
    MODEL,
    IMAGE,
    THREADS,
    COMPARE,
    RUNS,
    DURATION,
    PROFILE,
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
    [POLICY] = CLI_POLICY_FLAG,
    [REGION] = CLI_REGION_FLAG,
    [FLIP] = CLI_FLIP_FLAG,
    [JSON] = CLI_JSON_FLAG,
};

static hunch_status report(const cli_value *args, const cli_bench_setup *setup,
                           const cli_measurement *m, bool *first, hunch_error *error) {
    if (args[JSON].given) {
        return cli_json_print(cli_measurement_json(setup, m), error);
    }
    if (*first) {
        cli_print_bench_heading();
        *first = false;
    }
    cli_print_measurement(setup, m);
    return cli_flush(error);
}

static hunch_status sweep_threads(const cli_value *args, cli_bench_setup setup, bool *first,
                                  hunch_error *error) {
    bool has_backbone = false;
    size_t i = 0;
    do {
        setup.threads = args[THREADS].given ? args[THREADS].all[i].integer : 0;
        cli_measurement *m = NULL;
        HN_TRY(cli_measure(&setup, &m, error));
        has_backbone = m->precision != NULL;
        const hunch_status status = report(args, &setup, m, first, error);
        cli_measurement_free(m);
        HN_TRY(status);
    } while (++i < args[THREADS].count && has_backbone); // Only a backbone uses threads.
    return HUNCH_OK;
}

static hunch_status sweep(const cli_value *args, hn_bytes *bytes, hunch_error *error) {
    hunch_image image = {.region = args[REGION].region, .flip = args[FLIP].given, .force = true};
    cli_bench_setup setup = {.policy_path = args[POLICY].text,
                             .runs = args[RUNS].integer,
                             .duration = args[DURATION].number,
                             .profile = args[PROFILE].given};
    if (args[IMAGE].given) {
        HN_TRY(cli_open_image(args[IMAGE].text, &image, bytes, error));
        setup.image = &image;
    }
    bool first = true;
    for (size_t i = 0; i <= args[COMPARE].count; i++) {
        setup.model_path = i == 0 ? args[MODEL].text : args[COMPARE].all[i - 1].text;
        HN_TRY(sweep_threads(args, setup, &first, error));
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
    hn_bytes bytes = {0};
    hunch_error error;
    const hunch_status status = sweep(args, &bytes, &error);
    free(bytes.data);
    return cli_report(status, &error);
}

const cli_command cli_bench_command = {
    .name = "bench",
    .summary = "Measure the time that each stage takes, and the memory",
    .details = "Examples:\n"
               "  hunch bench birds.hunch crow.jpg --threads 1,2,4 --compare birds-fp16.hunch\n"
               "  hunch bench birds.hunch --duration 600\n"
               "  hunch bench birds.hunch --threads 1 --profile\n",
    CLI_FLAGS(flags),
    .run = run,
};
