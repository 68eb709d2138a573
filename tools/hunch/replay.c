// hunch replay: recomputes each record of a file, and reports where the two differ.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/json.h"
#include "core/text.h"
#include "policy/policy.h"
#include "policy/record/record.h"
#include "tools/hunch/output.h"
#include "tools/hunch/prediction.h"

enum {
    MODEL,
    RECORDS,
    IMAGES,
    POLICY,
    TOLERANCE,
    THREADS,
    JSON
};

static const cli_flag flags[] = {
    [MODEL] = CLI_MODEL_OPERAND,
    [RECORDS] = {.value = "RECORDS", .required = true, .help = "A file that ask --record wrote"},
    [IMAGES] = {.value = "IMAGE",
                .repeats = true,
                .help = "The cases' images, in any order, to run the backbone again too"},
    [POLICY] = {.name = "policy",
                .value = "FILE",
                .repeats = true,
                .help = "Each policy that was used (default: policy.yaml beside the model)"},
    [TOLERANCE] = {.name = "tolerance",
                   .value = "X",
                   .type = CLI_NUMBER,
                   .fallback = "0.0001",
                   .help = "How far an output of the backbone may be from the recorded one"},
    [THREADS] = CLI_THREADS_FLAG,
    [JSON] = CLI_JSON_FLAG,
};

// Between a recorded figure and its recomputation, as a share of the larger or of 1.
#define ROUNDING 1e-6

typedef struct replay {
    const cli_value *args;
    cli_inputs inputs;
    hunch_policy **policies; // Those given, and last the default one.
    size_t policy_count;
    hn_checksum *images; // Of each that was given.
    size_t same, different, unreadable;
} replay;

// A record, and the list of its differences so far.
typedef struct comparison {
    const hunch_record *record;
    json_t *recorded, *differences;
} comparison;

// Takes over both values.
static void note(comparison *c, const char *field, json_t *recorded, json_t *replayed) {
    hn_json_append(&c->differences, json_pack("{s:s, s:o?, s:o?}", "field", field, "recorded",
                                              recorded, "replayed", replayed));
}

static void compare(comparison *c, const char *field, json_t *recorded, json_t *replayed) {
    const double a = json_number_value(recorded);
    const double b = json_number_value(replayed);
    const bool same = json_is_number(recorded) && json_is_number(replayed)
                          ? fabs(a - b) <= ROUNDING * fmax(1, fmax(fabs(a), fabs(b)))
                          : json_equal(recorded, replayed);
    if (!same) {
        note(c, field, json_incref(recorded), json_incref(replayed));
    }
}

static void compare_results(comparison *c, const json_t *replayed) {
    static const char *const fields[] = {"label", "probability", "decision", "spent"};
    for (size_t i = 0; i < HN_COUNT(fields); i++) {
        compare(c, fields[i], json_object_get(c->recorded, fields[i]),
                json_object_get(replayed, fields[i]));
    }
    const json_t *before = json_object_get(c->recorded, "steps");
    const json_t *after = json_object_get(replayed, "steps");
    for (size_t i = 0; i < json_array_size(before); i++) {
        char field[48];
        snprintf(field, sizeof field, "steps[%zu].cost", i);
        compare(c, field, json_object_get(json_array_get(before, i), "cost"),
                json_object_get(json_array_get(after, i), "cost"));
    }
}

// From the recorded outputs and answers to the result.
static hunch_status replay_session(const replay *r, comparison *c, hunch_error *error) {
    const hunch_policy *policy = NULL;
    for (size_t i = 0; i < r->policy_count; i++) {
        policy = hn_record_is_under(c->record, r->policies[i]) ? r->policies[i] : policy;
    }
    if (!policy && c->record->policy_checksum) {
        note(c, "policy", json_string(c->record->policy_checksum),
             json_string(hn_policy_checksum(r->policies[0]).text));
        return HUNCH_OK;
    }
    hunch_session *session = NULL;
    json_t *replayed = NULL;
    HN_TRY(hunch_session_create(r->inputs.model, policy, &session, error));
    hunch_status status = hunch_session_resume(session, c->record->json, error);
    if (status == HUNCH_OK) {
        status = hn_record_describe(session, c->record->state, &replayed, error);
    }
    if (status == HUNCH_OK) {
        compare_results(c, replayed);
    }
    json_decref(replayed);
    hunch_session_free(session);
    return status;
}

// From the image to the outputs, of which it notes the one that differs most.
static hunch_status replay_backbone(const replay *r, comparison *c, hunch_error *error) {
    const hunch_record *record = c->record;
    hunch_image image = {.region = record->region, .flip = record->flip, .force = record->force};
    for (size_t i = 0; record->image_checksum && i < r->args[IMAGES].count && !image.path; i++) {
        if (strcmp(r->images[i].text, record->image_checksum) == 0) {
            image.path = r->args[IMAGES].all[i].text;
        }
    }
    if (!image.path) {
        note(c, "image", json_string(record->image_checksum), NULL);
        return HUNCH_OK;
    }
    hunch_outputs outputs;
    HN_TRY(hunch_engine_run(r->inputs.engine, &image, &outputs, error));
    const json_t *recorded = json_object_get(c->recorded, "outputs");
    size_t worst = 0;
    double largest = 0;
    for (size_t i = 0; i < outputs.count; i++) {
        const float before = (float)json_number_value(json_array_get(recorded, i));
        const double gap = fabsf(outputs.values[i] - before);
        worst = gap > largest ? i : worst;
        largest = fmax(gap, largest);
    }
    if (largest > r->args[TOLERANCE].number) {
        char field[48];
        snprintf(field, sizeof field, "outputs[%zu]", worst);
        note(c, field, json_incref(json_array_get(recorded, worst)),
             cli_json_number(outputs.values[worst]));
    }
    return HUNCH_OK;
}

static hunch_status find_differences(const replay *r, comparison *c, hunch_error *error) {
    const char *checksum = hunch_model_checksum(r->inputs.model);
    if (strcmp(c->record->model_checksum, checksum) != 0) {
        note(c, "model", json_string(c->record->model_checksum), json_string(checksum));
    } else {
        HN_TRY(replay_session(r, c, error));
        if (r->inputs.engine) {
            HN_TRY(replay_backbone(r, c, error));
        }
    }
    return c->differences ? HUNCH_OK : hn_out_of_memory(error);
}

static void print_value(const char *before, const json_t *value) {
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
    fputs(before, stdout);
    cli_print_plain(text ? text : "?");
    free(text);
}

static void print_difference(const char *path, const hunch_record *record, const json_t *item) {
    const char *field = json_string_value(json_object_get(item, "field"));
    cli_print_plain(path);
    printf(":%zu: %s%s%s", record->line, record->case_id ? record->case_id : "",
           record->case_id ? ": " : "", field);
    print_value(" was ", json_object_get(item, "recorded"));
    if (strcmp(field, "policy") == 0) {
        fputs("; give that very file with --policy", stdout);
    } else if (strcmp(field, "image") == 0) {
        fputs(", which is none of those given", stdout);
    } else {
        print_value(", and is now ", json_object_get(item, "replayed"));
    }
    putchar('\n');
}

static hunch_status report(replay *r, const comparison *c, hunch_error *error) {
    const size_t count = json_array_size(c->differences);
    ++*(count ? &r->different : &r->same);
    if (r->args[JSON].given) {
        return cli_json_print(json_pack("{s:I, s:s?, s:b, s:O}", "line",
                                        (json_int_t)c->record->line, "case", c->record->case_id,
                                        "same", count == 0, "differences", c->differences),
                              error);
    }
    for (size_t i = 0; i < count; i++) {
        print_difference(r->args[RECORDS].text, c->record, json_array_get(c->differences, i));
    }
    return cli_flush(error);
}

// A record that cannot be recomputed is reported and counted, and the rest go on.
static hunch_status pass_over(replay *r, hunch_error *error) {
    r->unreadable++;
    cli_report(error->status, error);
    return HUNCH_OK;
}

static hunch_status replay_record(replay *r, const hunch_record *record, hunch_error *error) {
    comparison c = {record, json_loads(record->json, 0, NULL), json_array()};
    hunch_status status = c.recorded ? find_differences(r, &c, error) : hn_out_of_memory(error);
    if (status == HUNCH_OK) {
        status = report(r, &c, error);
    } else {
        hn_error_prefix(error, "%s:%zu", r->args[RECORDS].text, record->line);
        status = pass_over(r, error);
    }
    json_decref(c.recorded);
    json_decref(c.differences);
    return status;
}

static hunch_status open_inputs(replay *r, hunch_error *error) {
    const cli_value *args = r->args;
    cli_inputs *inputs = &r->inputs;
    HN_TRY(cli_open_model(inputs, args[MODEL].text, error));
    HN_TRY(HN_ALLOC(&inputs->arena, r->policies, args[POLICY].count + 2, error));
    do {
        const char *path = args[POLICY].given ? args[POLICY].all[r->policy_count].text : NULL;
        HN_TRY(cli_open_policy(inputs, path, error));
        r->policies[r->policy_count++] = inputs->policy;
        inputs->policy = NULL;
    } while (r->policy_count < args[POLICY].count);
    HN_TRY(hn_policy_create(inputs->model, &r->policies[r->policy_count++], error));
    HN_TRY(HN_ALLOC(&inputs->arena, r->images, args[IMAGES].count, error));
    for (size_t i = 0; i < args[IMAGES].count; i++) {
        const hunch_image image = {.path = args[IMAGES].all[i].text};
        HN_TRY(hunch_image_checksum(&image, r->images[i].text, error));
    }
    return args[IMAGES].given ? cli_open_engine(inputs, args[THREADS].integer, error) : HUNCH_OK;
}

static hunch_status replay_all(replay *r, hunch_records **records, hunch_error *error) {
    const char *path = r->args[RECORDS].text;
    HN_TRY(open_inputs(r, error));
    HN_TRY(hunch_records_open(path, records, error));
    for (const hunch_record *record; hunch_records_next(*records, &record, error);) {
        HN_TRY(record ? replay_record(r, record, error) : pass_over(r, error));
    }
    if (hn_records_were_torn(*records)) {
        cli_warn("%s: passed over a torn last line, which was never reported as saved", path);
    }
    const size_t count = r->same + r->different + r->unreadable;
    if (count == 0) {
        return hn_invalid(error, "%s: holds no records", path);
    }
    if (!r->args[JSON].given) {
        printf("%zu record%s: %zu the same, %zu different", count, cli_plural(count), r->same,
               r->different);
        printf(r->unreadable ? ", %zu not replayed.\n" : ".\n", r->unreadable);
        cli_print_notice(r->inputs.model);
    }
    return HUNCH_OK;
}

static int run(const cli_value *args) {
    replay r = {.args = args};
    hunch_records *records = NULL;
    hunch_error error;
    const int exit_status = cli_report(replay_all(&r, &records, &error), &error);
    hunch_records_free(records);
    for (size_t i = 0; i < r.policy_count; i++) {
        hunch_policy_free(r.policies[i]);
    }
    cli_close(&r.inputs);
    return r.different || r.unreadable ? CLI_EXIT_FAILURE : exit_status;
}

const cli_command cli_replay_command = {
    .name = "replay",
    .summary = "Recompute recorded cases, and report any difference",
    .details = "The exit status is 1 if a record differs or cannot be read.\n\n"
               "  hunch replay chest cases.jsonl images/*.dcm \\\n"
               "      --policy technician.yaml --policy policy.yaml\n",
    CLI_FLAGS(flags),
    .run = run,
};
