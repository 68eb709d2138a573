// hunch predict: the label and concepts of each image.
#include <string.h>

#include "tools/common/output.h"
#include "tools/common/terminal.h"
#include "tools/hunch/case/answers.h"
#include "tools/hunch/case/prediction.h"

enum {
    MODEL,
    IMAGES,
    SET,
    EXPLAIN,
    POLICY,
    REGION,
    FLIP,
    FORCE,
    THREADS,
    JSON
};

static const cli_flag flags[] = {
    [MODEL] = CLI_MODEL_OPERAND,
    [IMAGES] = {.value = "IMAGE",
                .required = true,
                .repeats = true,
                .help = "An image file, or - for standard input"},
    [SET] = CLI_SET_FLAG,
    [EXPLAIN] = {.name = "explain",
                 .help = "Say which concepts count most, and what would change the label"},
    [POLICY] = {.name = "policy",
                .value = "FILE",
                .help = "The allowed labels and the threshold (default: the model's own policy)"},
    [REGION] = CLI_REGION_FLAG,
    [FLIP] = CLI_FLIP_FLAG,
    [FORCE] = CLI_FORCE_FLAG,
    [THREADS] = CLI_THREADS_FLAG,
    [JSON] = CLI_JSON_FLAG,
};

enum {
    WIDEST_COLUMN = 32,
};

typedef struct explanation {
    size_t runner_up; // HUNCH_NOT_FOUND for regression.
    hunch_reason reasons[HN_REASONS];
    size_t reason_count;
    bool can_flip;
    hunch_flip flip;
} explanation;

static explanation explain(hunch_session *session) {
    explanation why = {0};
    hunch_prediction top[2];
    why.runner_up = hunch_session_top(session, top, 2) == 2 ? top[1].label : HUNCH_NOT_FOUND;
    why.reason_count = hunch_session_explain(session, why.reasons, HN_REASONS);
    why.can_flip = hunch_session_find_flip(session, &why.flip);
    return why;
}

static json_t *json_case(const cli_inputs *inputs, const char *image, bool explained) {
    json_t *line = json_pack("{so}", "image", hn_json_text(image));
    cli_json_add_leaders(&line, inputs);
    hn_json_merge(&line, hn_session_describe(inputs->session, HUNCH_PART_CONCEPTS));
    if (explained) {
        cli_json_set(&line, "explanation",
                     hn_session_describe(inputs->session, HUNCH_PART_REASONS | HUNCH_PART_FLIP));
    }
    return line;
}

// The likeliest answer, in the ids that --set takes, with the probability of each option in it.
static void print_seen(const hunch_session *session, const hunch_question *question) {
    double p[HUNCH_MAX_OPTIONS] = {0};
    size_t best = 0;
    for (size_t i = 0; i < question->concept_count; i++) {
        p[i] = hunch_session_concept(session, question->first_concept + i);
        p[i] = question->kind == HUNCH_KIND_GRADE ? p[i] : fmin(fmax(p[i], 0.001), 0.999);
        best = p[i] > p[best] ? i : best;
    }
    if (question->kind == HUNCH_KIND_GRADE) {
        printf("about %s", hn_format_number(p[0], 3).text);
    } else if (question->kind == HUNCH_KIND_YES_NO) {
        printf("%s %s", p[0] > 0.5 ? "yes" : "no", cli_percent(p[0] > 0.5 ? p[0] : 1 - p[0]).text);
    } else if (question->kind == HUNCH_KIND_ANY && p[best] <= 0.5) {
        printf("%snone (nearest: %s %s)%s", cli_style(CLI_DIM), question->options[best].id,
               cli_percent(p[best]).text, cli_style(CLI_PLAIN));
    } else {
        printf("%s %s", question->options[best].id, cli_percent(p[best]).text);
        for (size_t i = 0; i < question->option_count; i++) {
            if (i != best && p[i] > 0.5) {
                printf(", %s %s", question->options[i].id, cli_percent(p[i]).text);
            }
        }
    }
}

static const hunch_step *find_setting(cli_settings settings, size_t question) {
    for (size_t i = 0; i < settings.count; i++) {
        if (settings.steps[i].question == question && !settings.steps[i].answer.cannot_tell) {
            return &settings.steps[i];
        }
    }
    return NULL;
}

static void print_concepts(const cli_inputs *inputs, cli_settings settings) {
    const size_t count = hunch_model_question_count(inputs->model);
    size_t width = 0;
    for (size_t q = 0; q < count; q++) {
        const size_t length = strlen(hunch_model_question(inputs->model, q)->id);
        width = length > width && length <= WIDEST_COLUMN ? length : width;
    }
    printf("  %sThe model's guesses:%s\n", cli_style(CLI_DIM), cli_style(CLI_PLAIN));
    for (size_t q = 0; q < count; q++) {
        const hunch_question *question = hunch_model_question(inputs->model, q);
        const hunch_step *setting = find_setting(settings, q);
        printf("  %-*s  ", (int)width, question->id);
        if (setting) {
            fputs(cli_style(CLI_CYAN), stdout);
            cli_print_answer(question, setting->answer);
            printf(" (set)%s", cli_style(CLI_PLAIN));
        } else {
            print_seen(inputs->session, question);
        }
        putchar('\n');
    }
}

static void print_reason(const cli_inputs *inputs, hunch_reason reason) {
    const hunch_question *question = hunch_model_question(inputs->model, 0);
    for (size_t q = 1; question->first_concept + question->concept_count <= reason.concept_index;
         q++) {
        question = hunch_model_question(inputs->model, q);
    }
    const char *name = hunch_model_concept(inputs->model, reason.concept_index);
    const double value = hunch_session_concept(inputs->session, reason.concept_index);
    printf("    %+6.2f  ", reason.weight);
    if (question->kind == HUNCH_KIND_GRADE) {
        printf("%s is %s\n", name, hn_format_number(value, 3).text);
    } else {
        printf("%s is %s (%s)\n", name, value > 0.5 ? "present" : "absent",
               cli_percent(value > 0.5 ? value : 1 - value).text);
    }
}

static void print_explanation(const cli_inputs *inputs) {
    const hunch_model *model = inputs->model;
    const explanation why = explain(inputs->session);
    const size_t label = hunch_session_prediction(inputs->session).label;
    if (label == HUNCH_NOT_FOUND) {
        puts("\n  What moves the value most:");
    } else {
        printf("\n  For %s rather than %s:\n", hunch_model_label(model, label),
               hunch_model_label(model, why.runner_up));
    }
    for (size_t i = 0; i < why.reason_count; i++) {
        print_reason(inputs, why.reasons[i]);
    }
    if (why.reason_count == 0) {
        puts("    no concept favours it over even odds, so it rests on the head's bias");
    }
    if (why.can_flip) {
        const hunch_question *question = hunch_model_question(model, why.flip.question);
        printf("  If %s were ", question->id);
        cli_print_answer(question, why.flip.answer);
        fputs(", it would be ", stdout);
        cli_print_prediction(model, why.flip.prediction);
        puts(".");
    } else if (label != HUNCH_NOT_FOUND) {
        puts("  Found no single answer that would change the label.");
    }
}

static void print_case(const cli_inputs *inputs, const char *image, cli_settings settings,
                       bool explained) {
    fputs(cli_style(CLI_BOLD), stdout);
    cli_print_plain(image);
    fputs(": ", stdout);
    cli_print_result(inputs);
    printf("%s\n\n", cli_style(CLI_PLAIN));
    if (hunch_model_task(inputs->model) != HUNCH_TASK_REGRESSION) {
        cli_print_leaders(inputs);
        putchar('\n');
    }
    print_concepts(inputs, settings);
    if (explained) {
        print_explanation(inputs);
    }
    cli_print_caveat(inputs);
    cli_print_notice(inputs->model);
}

// A bad image is reported and counted. Any other failure ends the run.
static hunch_status predict_all(cli_inputs *inputs, const cli_value *args, size_t *bad_images,
                                hunch_error *error) {
    cli_settings settings;
    HN_TRY(cli_open_model(inputs, args[MODEL].text, error));
    HN_TRY(cli_parse_settings(inputs, &args[SET], &settings, error));
    // The default policy would change nothing here, and would refuse a model that takes no answers.
    if (args[POLICY].given || hunch_model_has_policy(inputs->model)) {
        HN_TRY(cli_open_policy(inputs, args[POLICY].text, error));
    } else if (hunch_model_label_count(inputs->model) == 2) {
        cli_warn("%s has no policy inside or beside it, so no threshold decides between its labels",
                 inputs->model_path);
    }
    HN_TRY(cli_open_session(inputs, error));
    HN_TRY(cli_open_engine(inputs, args[THREADS].integer, error));
    const hunch_image view = {
        .region = args[REGION].region, .flip = args[FLIP].given, .force = args[FORCE].given};
    for (size_t i = 0; i < args[IMAGES].count; i++) {
        const char *image = args[IMAGES].all[i].text;
        const hunch_status status = cli_start_case(inputs, image, view, settings, error);
        if (status != HUNCH_OK) {
            cli_report(status, error);
            ++*bad_images;
        } else if (args[JSON].given) {
            HN_TRY(cli_json_print(json_case(inputs, image, args[EXPLAIN].given), error));
        } else {
            fputs(i > *bad_images ? "\n" : "", stdout);
            print_case(inputs, image, settings, args[EXPLAIN].given);
            HN_TRY(cli_flush(error));
        }
    }
    return HUNCH_OK;
}

static int run(const cli_value *args) {
    cli_inputs inputs = {0};
    hunch_error error;
    size_t bad_images = 0;
    const int exit_status = cli_report(predict_all(&inputs, args, &bad_images, &error), &error);
    cli_close(&inputs);
    return bad_images ? CLI_EXIT_FAILURE : exit_status;
}

const cli_command cli_predict_command = {
    .name = "predict",
    .summary = "Give the label and concepts of each image",
    .details = "Examples:\n"
               "  hunch predict birds photos/*.jpg --json\n"
               "  hunch predict birds crow.jpg --set wing_color=black --explain\n",
    CLI_FLAGS(flags),
    .run = run,
};
