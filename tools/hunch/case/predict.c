// hunch predict: the label and concepts of each image.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/model/model.h"
#include "runtime/image/listing.h"
#include "tools/common/output.h"
#include "tools/common/terminal.h"
#include "tools/hunch/case/predict.h"
#include "tools/hunch/case/prediction.h"
#include "tools/hunch/case/tally.h"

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
    CSV,
    JSON
};

static const cli_flag flags[] = {
    [MODEL] = CLI_MODEL_OPERAND,
    [IMAGES] = {.value = "IMAGE",
                .required = true,
                .repeats = true,
                .help = "An image file, a folder of them, or - for standard input"},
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
    [CSV] = {.name = "csv",
             .value = "FILE",
             .help = "Write a table with a row for each subject. - is standard output"},
    [JSON] = CLI_JSON_FLAG,
};

static json_t *json_subjects(const hunch_model *model, const cli_findings *found) {
    json_t *list = json_array();
    for (size_t i = 0; i < found->subjects.count; i++) {
        json_t *subject =
            json_pack("{so}", "region", hn_describe_region(found->subjects.items[i].region));
        hn_json_merge(&subject, hn_describe_prediction(model, found->predictions[i]));
        hn_json_append(&list, subject);
    }
    return list;
}

static json_t *json_case(const cli_inputs *inputs, const cli_findings *found) {
    json_t *line = json_pack("{so}", "image", hn_json_text(found->image));
    if (found->subjects.count == 0) {
        hn_json_merge(&line,
                      json_pack("{sn sn s[] sn sn sn s{} s[]}", "label", "probability", "top",
                                "familiarity", "unfamiliar", "excluded", "concepts", "subjects"));
        cli_json_add_notice(&line, inputs->model);
        return line;
    }
    cli_json_add_leaders(&line, inputs);
    if (hunch_model_finds(inputs->model)) {
        cli_json_set(&line, "subjects", json_subjects(inputs->model, found));
    }
    hn_json_merge(&line,
                  hn_session_describe(inputs->session, HUNCH_PART_CONCEPTS | HUNCH_PART_SUBJECT));
    if (found->explained) {
        cli_json_set(&line, "explanation",
                     hn_session_describe(inputs->session, HUNCH_PART_REASONS | HUNCH_PART_FLIP));
    }
    return line;
}

typedef struct job {
    const cli_value *args;
    cli_inputs inputs;
    cli_settings settings;
    hn_paths *lists; // The images of each operand.
    size_t count;    // In all.
    bool summarises; // There is a folder, whose images are too many to show.
    bool piped;      // Standard output has the table.
    cli_tally tally;
    size_t bad_images;
} job;

static hunch_status start(job *j, const cli_findings *found, size_t index, hunch_error *error) {
    HN_TRY(hunch_session_start_subject(j->inputs.session, &found->subjects.items[index], error));
    return index == 0 ? cli_apply_settings(&j->inputs, found->settings, error) : HUNCH_OK;
}

// The session is left on the first subject.
static hunch_status look(job *j, cli_findings *found, hunch_error *error) {
    const cli_value *args = j->args;
    hunch_image view = {
        .region = args[REGION].region, .flip = args[FLIP].given, .force = args[FORCE].given};
    hn_bytes bytes = {0};
    HN_TRY(cli_open_image(found->image, &view, &bytes, error));
    const hunch_status status =
        cli_find_subjects(&j->inputs, &view, HUNCH_MAX_SUBJECTS, &found->subjects, error);
    free(bytes.data);
    HN_TRY(status);
    HN_TRY(cli_tally_image(&j->tally, &j->inputs, found->image, found->subjects.count, error));
    for (size_t i = 0; i < found->subjects.count; i++) {
        HN_TRY(hn_within(view.path, start(j, found, i, error), error));
        found->predictions[i] = hunch_session_prediction(j->inputs.session);
        HN_TRY(cli_tally_subject(&j->tally, &j->inputs, found->image, error));
    }
    return found->subjects.count > 1 ? start(j, found, 0, error) : HUNCH_OK;
}

// A bad image is reported and counted. Any other failure ends the run.
static hunch_status predict(job *j, const char *image, size_t done, hunch_error *error) {
    cli_findings found = {image, .settings = j->settings, .explained = j->args[EXPLAIN].given};
    if (j->summarises && (!isatty(STDOUT_FILENO) || !(j->piped || j->args[JSON].given))) {
        hn_progress_step(cli_progress(), "Looking", done, j->count);
    }
    const hunch_status status = look(j, &found, error);
    if (status != HUNCH_OK) {
        cli_report(status, error);
        j->bad_images++;
    } else if (j->args[JSON].given) {
        HN_TRY(cli_json_print(json_case(&j->inputs, &found), error));
    } else if (!j->summarises && !j->piped) {
        fputs(done > j->bad_images ? "\n" : "", stdout);
        cli_print_findings(&j->inputs, &found);
    }
    return cli_flush(error);
}

// As an hn_writer, whose stream takes the table or is NULL.
static hunch_status predict_all(FILE *table, const void *context, hunch_error *error) {
    job *j = *(job *const *)context;
    HN_TRY(cli_tally_start(&j->tally, &j->inputs, table, error));
    size_t done = 0;
    for (const hn_paths *list = j->lists; list < j->lists + j->args[IMAGES].count; list++) {
        for (size_t i = 0; i < list->count; i++) {
            HN_TRY(predict(j, list->paths[i], done++, error));
        }
    }
    cli_progress_clear();
    if (j->summarises && !j->piped && !j->args[JSON].given) {
        cli_print_tally(&j->tally, j->inputs.model);
    }
    return HUNCH_OK;
}

static hunch_status list_images(job *j, hunch_error *error) {
    const cli_value *images = &j->args[IMAGES];
    HN_TRY(HN_ALLOC(&j->inputs.arena, j->lists, images->count, error));
    for (size_t i = 0; i < images->count; i++) {
        const char *const *operand = &images->all[i].text;
        j->lists[i] = (hn_paths){(const char **)operand, 1};
        if (hn_is_folder(*operand)) {
            j->summarises = true;
            HN_TRY(hn_list_images(*operand, &j->inputs.arena, cli_progress(), &j->lists[i], error));
        }
        for (size_t k = 0; k < j->lists[i].count; k++) {
            HN_TRY(cli_check_spares(j->args[CSV].text, j->lists[i].paths[k], error));
        }
        j->count += j->lists[i].count;
    }
    return HUNCH_OK;
}

static hunch_status open_and_predict(job *j, hunch_error *error) {
    const cli_value *args = j->args;
    cli_inputs *inputs = &j->inputs;
    HN_TRY(cli_open_model(inputs, args[MODEL].text, error));
    HN_TRY(cli_parse_settings(inputs, &args[SET], &j->settings, error));
    // The default policy would change nothing here, and would refuse a model that takes no answers.
    if (args[POLICY].given || hunch_model_has_policy(inputs->model)) {
        HN_TRY(cli_open_policy(inputs, args[POLICY].text, error));
    } else if (hn_decision_count(inputs->model) == 1) {
        cli_warn("%s has no policy inside or beside it, so no threshold decides between its labels",
                 inputs->model_path);
    }
    HN_TRY(cli_open_session(inputs, error));
    HN_TRY(cli_open_engine(inputs, args[THREADS].integer, error));
    HN_TRY(list_images(j, error));
    if (!args[CSV].given || j->piped) {
        return predict_all(j->piped ? stdout : NULL, &j, error);
    }
    HN_TRY(cli_check_replaceable(args[CSV].text, error));
    HN_TRY(cli_check_spares(args[CSV].text, inputs->policy_path, error));
    j->tally.elsewhere = strchr(args[CSV].text, '/');
    return hn_file_replace(args[CSV].text, predict_all, &j, error);
}

static int run(const cli_value *args) {
    job j = {args, .piped = args[CSV].given && strcmp(args[CSV].text, "-") == 0};
    if (j.piped && args[JSON].given) {
        return cli_bad_usage("--csv - and --json would both write to standard output");
    }
    hunch_error error;
    const int exit_status = cli_report(open_and_predict(&j, &error), &error);
    cli_close(&j.inputs);
    return j.bad_images ? CLI_EXIT_FAILURE : exit_status;
}

const cli_command cli_predict_command = {
    .name = "predict",
    .summary = "Give the label and concepts of each image",
    .details = "Examples:\n"
               "  hunch predict birds photos/*.jpg --json\n"
               "  hunch predict birds /media/card --csv birds.csv\n"
               "  hunch predict birds crow.jpg --set wing_color=black --explain\n",
    CLI_FLAGS(flags),
    .run = run,
};
