#include <string.h>

#include "core/model/model.h"
#include "core/model/parts.h"
#include "core/text/text.h"
#include "runtime/kernels/sets.h"
#include "tools/common/output.h"
#include "tools/common/terminal.h"
#include "tools/hunch/inputs.h"
#include "tools/hunch/machine.h"

enum {
    MODEL,
    JSON
};

static const cli_flag flags[] = {[MODEL] = CLI_MODEL_OPERAND, [JSON] = CLI_JSON_FLAG};

enum {
    LINE_WIDTH = 100
};

// The shortest decimal that is this float, so that 0.485 is not shown as 0.485000014.
static double shortest(float value) {
    double decimal = value;
    for (int digits = 1; digits <= 9; digits++) {
        if (hn_parse_number(hn_format_number(value, digits).text, &decimal) &&
            (float)decimal == value) {
            break;
        }
    }
    return decimal;
}

// Lists what `convert --fit` stored, and returns how many there are.
static size_t list_fitted(const hn_fit *fit, const char *names[static 5]) {
    const struct {
        const char *name;
        hn_floats values;
    } parts[] = {{"calibration", fit->isotonic_in},
                 {"temperature", fit->temperature},
                 {"grade_spread", fit->grade_spread},
                 {"logit_answers", fit->true_input},
                 {"concept_rates", fit->concept_rates}};
    size_t count = 0;
    for (size_t i = 0; i < HN_COUNT(parts); i++) {
        if (parts[i].values.count) {
            names[count++] = parts[i].name;
        }
    }
    return count;
}

static json_t *strings_json(const char *const *strings, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        hn_json_append(&array, json_string(strings[i]));
    }
    return array;
}

static json_t *floats_json(const float *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        hn_json_append(&array, json_real(shortest(values[i])));
    }
    return array;
}

// With the keys of a manifest's `image`.
static json_t *image_json(const hn_preprocessing *p) {
    json_t *resize = p->shorter_side ? json_integer((json_int_t)p->shorter_side)
                     : p->resize_width
                         ? json_pack("[i, i]", (int)p->resize_height, (int)p->resize_width)
                         : json_null();
    return json_pack("{s:o, s:[i, i], s:s, s:i, s:o, s:o}", "resize", resize, "crop",
                     (int)p->height, (int)p->width, "filter", hn_filter_names[p->filter],
                     "channels", (int)p->channels, "mean", floats_json(p->mean, p->channels), "std",
                     floats_json(p->std, p->channels));
}

static json_t *finder_json(const hn_finder *finder) {
    return finder->graph ? json_pack("{s:s, s:f, s:o}", "finds", finder->finds, "threshold",
                                     finder->threshold, "image", image_json(&finder->preprocessing))
                         : json_null();
}

static json_t *head_json(const hn_head *head) {
    json_t *layers = json_array();
    for (const hn_layer *l = head->layers; l < head->layers + head->layer_count; l++) {
        hn_json_append(&layers, json_pack("{s:i, s:i, s:s}", "inputs", (int)l->inputs, "outputs",
                                          (int)l->outputs, "activation",
                                          hn_activation_names[l->activation]));
    }
    return json_pack("{s:s, s:o}", "input", hn_head_input_names[head->input], "layers", layers);
}

static json_t *question_json(const hunch_question *question) {
    json_t *options = json_array();
    for (size_t i = 0; i < question->option_count; i++) {
        const hunch_option *option = &question->options[i];
        json_t *level = question->kind == HUNCH_KIND_GRADE ? json_real(option->level) : NULL;
        hn_json_append(&options, json_pack("{s:s, s:s, s:o*}", "id", option->id, "text",
                                           option->text, "level", level));
    }
    return json_pack("{s:s, s:s, s:s, s:o}", "id", question->id, "text", question->text, "kind",
                     hn_kind_names[question->kind], "options", options);
}

static json_t *parts_json(const hn_part_checksums *parts) {
    json_t *json = json_object();
    for (hn_part part = 0; part < HN_PART_COUNT; part++) {
        cli_json_set(&json, hn_part_names[part],
                     *parts->of[part] ? json_string(parts->of[part]) : json_null());
    }
    return json;
}

static json_t *model_json(const hunch_model *model, const hn_part_checksums *parts) {
    json_t *questions = json_array();
    for (size_t i = 0; i < model->question_count; i++) {
        hn_json_append(&questions, question_json(&model->questions[i]));
    }
    const char *fitted[5];
    const size_t fitted_count = list_fitted(&model->fit, fitted);
    const hn_preprocessing *p = &model->preprocessing;
    const hn_codes modality = p->expected[HN_TAG_MODALITY];
    const hn_codes body_part = p->expected[HN_TAG_BODY_PART];
    const hn_codes view = p->expected[HN_TAG_VIEW];
    // clang-format off
    return json_pack("{s:s, s:s?, s:o, s:s, s:o, s:I, s:s, s:s?, s:o, s:o, s:o, s:o, s:o, s:o,"
                     " s:o, s:b, s:b, s:b, s:o, s:o, s:o, s:o, s:o, s:o}",
        "name", model->name,
        "notice", model->notice,
        "policy_path", model->policy_path ? hn_json_text(model->policy_path) : json_null(),
        "checksum", model->checksum,
        "parts", parts_json(parts),
        "size_bytes", (json_int_t)model->file.size,
        "task", hn_task_names[model->task],
        "precision", model->graph ? hn_precision_names[model->precision] : NULL,
        "image", model->graph ? image_json(&model->preprocessing) : json_null(),
        "modality", strings_json(modality.codes, modality.count),
        "body_part", strings_json(body_part.codes, body_part.count),
        "view", strings_json(view.codes, view.count),
        "min_age", hn_json_number(p->min_age > 0 ? p->min_age : NAN),
        "max_age", hn_json_number(p->max_age > 0 ? p->max_age : NAN),
        "finder", finder_json(&model->finder),
        "sees_parts", hunch_model_sees_parts(model),
        "carries_policy", model->policy.text.size > 0,
        "known_answer", model->known.outputs.count > 0,
        "head", head_json(&model->head),
        "fit", strings_json(fitted, fitted_count),
        "questions", questions,
        "concepts", strings_json(model->concepts, model->concept_count),
        "labels", strings_json(model->labels, model->label_count),
        "cpu", cli_cpu_json(hn_cpu_describe()));
    // clang-format on
}

static int print_key(const char *key) {
    enum {
        KEY_WIDTH = 11
    };
    printf("%s%-*s%s", cli_style(CLI_BOLD), KEY_WIDTH, key, cli_style(CLI_PLAIN));
    return KEY_WIDTH;
}

// Prints names with commas from `indent`, where the cursor is, and wraps back to it.
static void print_names(hn_names names, int indent) {
    int column = indent;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = *(const char *const *)((const char *)names.first + i * names.stride);
        if (i > 0 && column + 3 + (int)strlen(name) > LINE_WIDTH) {
            column = printf(",\n%*s", indent, "") - 2;
        } else if (i > 0) {
            column += printf(", ");
        }
        column += printf("%s", name);
    }
    putchar('\n');
}

static void print_floats(const char *title, const float *values, size_t count) {
    fputs(title, stdout);
    for (size_t i = 0; i < count; i++) {
        printf(" %s", hn_format_number(shortest(values[i]), 0).text);
    }
}

static void print_preprocessing(const hn_preprocessing *p) {
    print_key("Image");
    printf("%s, ", p->channels == 1 ? "grey" : "RGB");
    if (p->shorter_side) {
        printf("shorter side to %zu (%s), ", p->shorter_side, hn_filter_names[p->filter]);
    } else if (p->resize_width) {
        printf("resized to %zu wide by %zu (%s), ", p->resize_width, p->resize_height,
               hn_filter_names[p->filter]);
    }
    printf("central crop %zu wide by %zu\n", p->width, p->height);
    print_key("");
    print_floats("mean", p->mean, p->channels);
    print_floats(", std", p->std, p->channels);
    putchar('\n');
    static const char *const titles[HN_TAG_COUNT] = {"Modality", "Body part", "View"};
    for (hn_tag tag = 0; tag < HN_TAG_COUNT; tag++) {
        const hn_codes expected = p->expected[tag];
        if (expected.count) {
            print_names(HN_NAMES(expected.codes, expected.count), print_key(titles[tag]));
        }
    }
    if (p->min_age > 0 || p->max_age > 0) {
        print_key("Age");
        printf(p->max_age > 0 ? "%g to %g years\n" : "from %g years\n", p->min_age, p->max_age);
    }
}

static void print_head(const hunch_model *model) {
    print_key("Head");
    printf("%zu %s", model->concept_count, hn_head_input_names[model->head.input]);
    for (size_t i = 0; i < model->head.layer_count; i++) {
        const hn_layer *layer = &model->head.layers[i];
        printf(" → %zu", layer->outputs);
        if (layer->activation != HN_ACTIVATION_NONE) {
            printf(" %s", hn_activation_names[layer->activation]);
        }
    }
    printf(" (%s)\n", hn_task_names[model->task]);
    const char *fitted[5] = {"nothing"};
    const size_t count = list_fitted(&model->fit, fitted);
    print_names(HN_NAMES(fitted, count ? count : 1), print_key("Fitted"));
}

static void print_model(const hunch_model *model) {
    print_key("Model");
    printf("%s, %.2f MiB, checksum %s\n", model->name, (double)model->file.size / HN_MIB,
           model->checksum);
    print_key("Policy");
    const char *own = model->policy.text.size ? "inside the model" : "none: untuned CooP";
    cli_print_plain(model->policy_path ? model->policy_path : own);
    putchar('\n');
    if (model->notice) {
        print_key("Notice");
        puts(model->notice);
    }
    if (model->finder.graph) {
        const hn_preprocessing *p = &model->finder.preprocessing;
        print_key("Finder");
        printf("boxes each %s, looking at %zu wide by %zu\n", model->finder.finds, p->width,
               p->height);
    }
    print_key("Backbone");
    printf("%s%s\n",
           model->graph ? hn_precision_names[model->precision] : "none: a head-only model",
           hunch_model_sees_parts(model) ? ", which says where each part is" : "");
    if (model->graph) {
        print_preprocessing(&model->preprocessing);
    }
    print_head(model);
    print_key("This CPU");
    cli_print_cpu(hn_cpu_describe());

    printf("\n%s%zu question%s%s\n", cli_style(CLI_BOLD), model->question_count,
           cli_plural(model->question_count), cli_style(CLI_PLAIN));
    for (size_t i = 0; i < model->question_count; i++) {
        const hunch_question *q = &model->questions[i];
        printf("  %s%s%s (%s): %s\n", cli_style(CLI_CYAN), q->id, cli_style(CLI_PLAIN),
               hn_kind_names[q->kind], q->text);
        if (q->kind != HUNCH_KIND_YES_NO) {
            print_names(HN_FIELD_NAMES(q->options, q->option_count, id), printf("      "));
        }
    }
    if (model->label_count) {
        printf("\n%s%zu labels%s\n", cli_style(CLI_BOLD), model->label_count, cli_style(CLI_PLAIN));
        print_names(HN_NAMES(model->labels, model->label_count), printf("  "));
    }
}

static hunch_status print_json(const hunch_model *model, hunch_error *error) {
    hn_part_checksums parts;
    HN_TRY(hn_model_parts(model, &parts, error));
    return cli_json_print(model_json(model, &parts), error);
}

static int run(const cli_value *args) {
    cli_inputs inputs = {0};
    hunch_error error;
    hunch_status status = hn_kernel_set_choose(&(const hn_kernel_set *){0}, &error);
    status = status == HUNCH_OK ? cli_open_model(&inputs, args[MODEL].text, &error) : status;
    if (status == HUNCH_OK && args[JSON].given) {
        status = print_json(inputs.model, &error);
    } else if (status == HUNCH_OK) {
        print_model(inputs.model);
    }
    cli_close(&inputs);
    return cli_report(status, &error);
}

const cli_command cli_info_command = {
    .name = "info",
    .summary = "Describe a model, and this machine's processor",
    CLI_FLAGS(flags),
    .run = run,
};
