// hunch pack: a model file again, with a policy inside it.
#include <unistd.h>

#include "core/file.h"
#include "quant/pack.h"

#include "core/model/write.h"
#include "tools/common/output.h"
#include "tools/hunch/inputs.h"

enum {
    MODEL,
    OUTPUT,
    POLICY,
    MANIFEST
};

static const cli_flag flags[] = {
    [MODEL] = CLI_MODEL_OPERAND,
    [OUTPUT] = {.name = "output",
                .letter = 'o',
                .value = "MODEL",
                .type = CLI_OUTPUT,
                .required = true,
                .help = "The .hunch file to write, which may be the same"},
    [POLICY] = CLI_POLICY_FLAG,
    [MANIFEST] = {.name = "manifest",
                  .value = "FILE",
                  .help = "Also take from this model.yaml what images the model is for"},
};

static hunch_status pack(cli_inputs *inputs, const cli_value *args, hunch_error *error) {
    const hn_pack_request request = {args[POLICY].text, args[MANIFEST].text, args[OUTPUT].text};
    HN_TRY(hn_check_model_output(request.output, error));
    HN_TRY(cli_open_model(inputs, args[MODEL].text, error));
    const char *policy = request.policy ? request.policy : hunch_model_policy_path(inputs->model);
    HN_TRY(hn_pack(inputs->model, request, error));
    const char *beside = hn_path_beside(&inputs->arena, request.output, "policy.yaml");
    if (policy && beside && access(beside, F_OK) == 0 &&
        cli_check_spares(beside, policy, NULL) == HUNCH_OK) {
        cli_warn("%s: while this lies beside the model, it is used in place of the one inside",
                 beside);
    }
    fputs("Wrote ", stdout);
    cli_print_plain(request.output);
    if (policy) {
        fputs(", which carries ", stdout);
        cli_print_plain(policy);
    }
    putchar('\n');
    return HUNCH_OK;
}

static int run(const cli_value *args) {
    cli_inputs inputs = {0};
    hunch_error error;
    const hunch_status status = pack(&inputs, args, &error);
    cli_close(&inputs);
    return cli_report(status, &error);
}

const cli_command cli_pack_command = {
    .name = "pack",
    .summary = "Put a policy inside a model, as its default wherever it is copied",
    .details = "The networks stay as they are, and the model's records still resume and replay.\n\n"
               "  hunch pack birds.hunch --policy tuned.yaml -o birds.hunch\n",
    CLI_FLAGS(flags),
    .run = run,
};
