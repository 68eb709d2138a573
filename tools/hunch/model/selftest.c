// hunch selftest: whether this CPU computes a model rightly.
#include "core/model/model.h"
#include "tools/common/output.h"
#include "tools/hunch/inputs.h"
#include "tools/hunch/machine.h"

enum {
    MODEL,
    THREADS,
    JSON
};

static const cli_flag flags[] = {
    [MODEL] = CLI_MODEL_OPERAND,
    [THREADS] = CLI_THREADS_FLAG,
    [JSON] = CLI_JSON_FLAG,
};

static hunch_status test(const cli_value *args, cli_inputs *inputs, hunch_error *error) {
    HN_TRY(cli_open_model(inputs, args[MODEL].text, error));
    HN_TRY(cli_open_engine(inputs, args[THREADS].integer, error));
    HN_TRY(hunch_engine_selftest(inputs->engine, error));
    cli_kernels_were_kept(inputs);
    const hunch_model *model = inputs->model;
    const bool known = model->known.outputs.count > 0;
    if (args[JSON].given) {
        return cli_json_print(json_pack("{s:s, s:s, s:b, s:o}", "model", model->name, "checksum",
                                        model->checksum, "known_answer", known, "cpu",
                                        cli_cpu_json(hn_cpu_describe())),
                              error);
    }
    printf("%s passed on ", model->name);
    cli_print_cpu(hn_cpu_describe());
    puts(known ? "Every layer agrees with plain C, and the outputs with the model's known answer."
               : "Every layer agrees with plain C. The model stores no known answer.");
    return HUNCH_OK;
}

static int run(const cli_value *args) {
    cli_inputs inputs = {0};
    hunch_error error;
    const hunch_status status = test(args, &inputs, &error);
    cli_close(&inputs);
    return cli_report(status, &error);
}

const cli_command cli_selftest_command = {
    .name = "selftest",
    .summary = "Check that this machine computes a model rightly",
    .details =
        "It runs the backbone on a built-in picture, and compares each layer with plain C and the\n"
        "outputs with the answer that the model stores. The exit status is 0 if they agree, and\n"
        "otherwise 1.\n",
    CLI_FLAGS(flags),
    .run = run,
};
