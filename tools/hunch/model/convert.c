// hunch convert: a manifest and its ONNX files to a model file.
#include "quant/convert.h"

#include "core/graph/graph.h"
#include "tools/common/command.h"
#include "tools/common/output.h"
#include "tools/common/terminal.h"

enum {
    MANIFEST,
    OUTPUT,
    PRECISION,
    CALIBRATE,
    FIT,
    FIT_TRAIN,
    THREADS,
    JSON
};

static const cli_flag flags[] = {
    [MANIFEST] = {.value = "MANIFEST", .required = true, .help = "A model.yaml"},
    [OUTPUT] = {.name = "output",
                .letter = 'o',
                .value = "MODEL",
                .type = CLI_OUTPUT,
                .required = true,
                .help = "The .hunch file to write"},
    [PRECISION] = {.name = "precision",
                   .value = "P",
                   CLI_CHOICES(hn_precision_names),
                   .fallback = "int8",
                   .help = "Of the backbone"},
    [CALIBRATE] = {.name = "calibrate",
                   .value = "DIR|TABLE",
                   .help = "Typical images, to choose ranges on and to compare with fp32"},
    [FIT] = {.name = "fit",
             .value = "TABLE",
             .help = "Held-out labelled cases, to calibrate the probabilities on"},
    [FIT_TRAIN] = {.name = "fit-train",
                   .value = "TABLE",
                   .help =
                       "Training cases, for each label's concept rates and a logit head's answers"},
    [THREADS] = CLI_THREADS_FLAG,
    [JSON] = CLI_JSON_FLAG,
};

// Not a mere scale and shift for each channel.
static bool is_layer(const hn_node *node) {
    return node->op == HN_OP_CONV && hn_conv_of(node).taps > 1;
}

// Whether a node is a layer that is computed less narrowly than the model's precision says.
static bool is_left_in_float(const hunch_model *model, const hn_node *node) {
    if (!is_layer(node) || model->precision == HN_PRECISION_FP32) {
        return false;
    }
    return model->precision == HN_PRECISION_FP16 ? node->format.type == HN_FP32
                                                 : node->inputs[1]->format.type != HN_INT8;
}

static size_t node_count(const hunch_model *model) {
    return model->graph ? model->graph->count : 0;
}

static size_t layer_count(const hunch_model *model) {
    size_t count = 0;
    for (size_t i = 0; i < node_count(model); i++) {
        count += is_layer(model->graph->nodes[i]);
    }
    return count;
}

static json_t *layers_left_in_float(const hunch_model *model) {
    json_t *names = json_array();
    for (size_t i = 0; i < node_count(model); i++) {
        if (is_left_in_float(model, model->graph->nodes[i])) {
            json_array_append_new(names, json_string(model->graph->nodes[i]->name));
        }
    }
    return names;
}

static json_t *fit_json(hn_unaided fitted) {
    // clang-format off
    return !fitted.cases ? json_null() : json_pack("{s:I, s:o, s:o, s:o, s:o}",
        "cases", (json_int_t)fitted.cases,
        "accuracy", hn_json_number(fitted.accuracy),
        "rmse", hn_json_number(fitted.rmse),
        "concept_error", hn_json_number(fitted.concept_error),
        "concept_rmse", hn_json_number(fitted.concept_rmse));
    // clang-format on
}

static json_t *as_json(const char *path, const hn_conversion *c) {
    const hunch_model *model = c->model;
    json_t *agreement = json_null();
    if (c->agreement.images) {
        agreement = json_pack("{s:I, s:I, s:o}", "images", (json_int_t)c->agreement.images,
                              "same_label", (json_int_t)c->agreement.same_label, "error",
                              hn_json_number(c->agreement.error));
    }
    return json_pack("{s:o, s:s, s:I, s:I, s:o, s:I, s:I, s:o, s:o}", "model", hn_json_text(path),
                     "precision", hn_precision_names[model->precision], "bytes",
                     (json_int_t)c->size, "layers", (json_int_t)layer_count(model), "float_layers",
                     layers_left_in_float(model), "checked_images", (json_int_t)c->checked,
                     "calibration_images", (json_int_t)c->calibrated, "agreement", agreement, "fit",
                     fit_json(c->fitted));
}

static void print_layers(const hunch_model *model) {
    enum {
        MOST_NAMED = 6
    };
    json_t *names = layers_left_in_float(model);
    const size_t count = json_array_size(names);
    printf("  %zu layers, %zu left in fp32", layer_count(model), count);
    for (size_t i = 0; i < count && i < MOST_NAMED; i++) {
        printf("%s %s", i ? "," : ":", json_string_value(json_array_get(names, i)));
    }
    puts(count > MOST_NAMED ? ", ..." : "");
    json_decref(names);
}

static void print_fit(hn_unaided fitted) {
    printf("  On the %zu cases of --fit, with no question: ", fitted.cases);
    if (isnan(fitted.rmse)) {
        printf("accuracy %.1f%%", 100 * fitted.accuracy);
    } else {
        printf("RMSE %.3f", fitted.rmse);
    }
    if (!isnan(fitted.concept_error)) {
        printf(", concept error %.1f%%", 100 * fitted.concept_error);
    }
    if (!isnan(fitted.concept_rmse)) {
        printf(", concept RMSE %.3f", fitted.concept_rmse);
    }
    puts("\n  If your training code gets other figures, check head_input and the questions' order");
}

static void print_text(const char *path, const hn_conversion *c) {
    const hunch_model *model = c->model;
    fputs("Wrote ", stdout);
    cli_print_plain(path);
    printf(": %s, %.2f MB\n", model->graph ? hn_precision_names[model->precision] : "head only",
           (double)c->size / 1e6);
    if (c->checked) {
        printf("  In fp32 it gives the expected outputs for %zu images\n", c->checked);
    }
    if (model->precision != HN_PRECISION_FP32) {
        print_layers(model);
    }
    if (c->calibrated) {
        printf("  Calibrated on %zu images\n", c->calibrated);
    }
    if (c->agreement.images) {
        printf("  Against fp32 on %zu other images: outputs differ by %.1f%% of their spread",
               c->agreement.images, 100 * c->agreement.error);
        if (model->label_count) {
            printf(", and %zu get the same label", c->agreement.same_label);
        }
        putchar('\n');
    }
    if (c->fitted.cases) {
        print_fit(c->fitted);
    }
}

static int run(const cli_value *args) {
    if (args[FIT_TRAIN].given && !args[FIT].given) {
        return cli_bad_usage("--fit-train needs --fit");
    }
    const hn_convert_request request = {
        .manifest = args[MANIFEST].text,
        .output = args[OUTPUT].text,
        .precision = (hn_precision)args[PRECISION].integer,
        .calibrate = args[CALIBRATE].text,
        .fit = args[FIT].text,
        .fit_train = args[FIT_TRAIN].text,
        .threads = args[THREADS].integer,
        .progress = cli_progress(),
    };
    hunch_error error;
    hn_conversion conversion = {0};
    hunch_status status = hn_convert(&request, &conversion, &error);
    if (status == HUNCH_OK && args[JSON].given) {
        status = cli_json_print(as_json(request.output, &conversion), &error);
    } else if (status == HUNCH_OK) {
        print_text(request.output, &conversion);
    }
    hunch_model_free(conversion.model);
    return cli_report(status, &error);
}

const cli_command cli_convert_command = {
    .name = "convert",
    .summary = "Make a model file from a manifest and its ONNX files",
    .details = "Example:\n"
               "  hunch convert model.yaml -o birds.hunch --calibrate train.csv --fit val.csv\n",
    CLI_FLAGS(flags),
    .run = run,
};
