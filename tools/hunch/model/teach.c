// hunch teach: a model that knows new labels, or knows old ones better.
#include <string.h>

#include "core/model/catalogue.h"
#include "core/model/write.h"
#include "policy/learn/lesson.h"
#include "tools/common/output.h"
#include "tools/common/terminal.h"
#include "tools/hunch/model/examples.h"

enum {
    MODEL,
    EXAMPLES,
    OUTPUT,
    LABEL,
    THREADS,
    JSON
};

static const cli_flag flags[] = {
    [MODEL] = CLI_MODEL_OPERAND,
    [EXAMPLES] = {.value = "EXAMPLES",
                  .required = true,
                  .repeats = true,
                  .help =
                      "A folder with a folder of images for each label, a table with the columns "
                      "image and label, or records that someone has corrected"},
    [OUTPUT] = {.name = "output",
                .letter = 'o',
                .value = "MODEL",
                .type = CLI_OUTPUT,
                .required = true,
                .help = "The .hunch file to write"},
    [LABEL] = {.name = "label",
               .value = "NAME",
               .help = "What all of the examples show, which may then be plain images"},
    [THREADS] = CLI_THREADS_FLAG,
    [JSON] = CLI_JSON_FLAG,
};

enum {
    FEW_EXAMPLES = 4,
    SHOWN_CONFUSIONS = 3,
};

static long long integer(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static const char *text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static void print_label(const hunch_model *model, const json_t *taught) {
    const char *label = text(taught, "label");
    const bool is_new = json_is_true(json_object_get(taught, "new"));
    const long long examples = integer(taught, "examples");
    printf("%s%s%s: %s, from %lld example%s.\n", cli_style(CLI_BOLD), label, cli_style(CLI_PLAIN),
           is_new ? "new" : "improved", examples, cli_plural((size_t)examples));
    if (integer(taught, "checked") == 0) {
        fputs("  There is none to leave out, so it is unchecked", stdout);
    } else {
        printf("  Left out in turn, %lld of %lld were named rightly", integer(taught, "right"),
               integer(taught, "checked"));
    }
    const json_t *confusions = json_object_get(taught, "confused_with");
    for (size_t i = 0; i < json_array_size(confusions) && i < SHOWN_CONFUSIONS; i++) {
        const json_t *each = json_array_get(confusions, i);
        printf("%s%s (%lld)", i ? ", " : ". Confused with ", text(each, "label"),
               integer(each, "count"));
    }
    printf(". It is most like %s.\n", text(taught, "nearest"));
    if (is_new && examples < FEW_EXAMPLES) {
        printf("  %d or more examples would serve better.\n", FEW_EXAMPLES);
    }
    if (is_new && model->entries && !hn_catalogue_find(model, label, &(hn_entry){0}) &&
        !hn_model_is_nothing(model, label)) {
        puts("  The model's catalogue lacks this name, so it has no scientific name or range.");
    }
}

static hunch_status print_report(const hunch_model *model, const char *report,
                                 const cli_value *args, hunch_error *error) {
    json_t *json = NULL;
    HN_TRY(hn_json_parse(report, strlen(report), &json, error));
    if (args[JSON].given) {
        return cli_json_print(json, error);
    }
    const json_t *taught = json_object_get(json, "taught");
    for (size_t i = 0; i < json_array_size(taught); i++) {
        print_label(model, json_array_get(taught, i));
    }
    fputs("\nWrote ", stdout);
    cli_print_plain(args[OUTPUT].text);
    printf(", which has %lld labels.\n", integer(json, "label_count"));
    json_decref(json);
    return HUNCH_OK;
}

static hunch_status teach(cli_inputs *inputs, const cli_value *args, char **report,
                          hunch_error *error) {
    HN_TRY(hn_check_model_output(args[OUTPUT].text, error));
    HN_TRY(cli_open_model(inputs, args[MODEL].text, error));
    HN_TRY(hn_check_teachable(inputs->model, error));
    cli_examples examples = {inputs, args[LABEL].text, .threads = args[THREADS].integer};
    for (size_t i = 0; i < args[EXAMPLES].count; i++) {
        HN_TRY(cli_examples_add(&examples, args[EXAMPLES].all[i].text, error));
    }
    HN_TRY(hunch_teach(inputs->model, examples.items, examples.count, args[OUTPUT].text, report,
                       error));
    return print_report(inputs->model, *report, args, error);
}

static int run(const cli_value *args) {
    cli_inputs inputs = {0};
    hunch_error error;
    char *report = NULL;
    const hunch_status status = teach(&inputs, args, &report, &error);
    hunch_text_free(report);
    cli_close(&inputs);
    return cli_report(status, &error);
}

const cli_command cli_teach_command = {
    .name = "teach",
    .summary = "Add labels to a model, or improve them, from a few images of each",
    .details = "The new model takes the old one's policies and records.\n\n"
               "  hunch teach birds robin/*.jpg --label \"European Robin\" -o mine.hunch\n"
               "  hunch teach birds my-photos/ cases.jsonl -o mine.hunch\n",
    CLI_FLAGS(flags),
    .run = run,
};
