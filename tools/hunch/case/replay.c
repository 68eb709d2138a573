// hunch replay: recomputes each record of a file, and reports where the two differ.
#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "policy/file/file.h"
#include "policy/record/record.h"
#include "policy/session/policy.h"
#include "runtime/image/listing.h"
#include "tools/common/output.h"
#include "tools/common/terminal.h"
#include "tools/hunch/case/prediction.h"
#include "tools/hunch/case/replay_compare.h"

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
    [IMAGES] =
        {.value = "IMAGE",
         .repeats = true,
         .help = "The cases' images or their folders, in any order, to run the backbone again too"},
    [POLICY] = {.name = "policy",
                .value = "FILE",
                .repeats = true,
                .help = "Each policy that was used, unless it is inside or beside the model"},
    [TOLERANCE] = {.name = "tolerance",
                   .value = "X",
                   .type = CLI_NUMBER,
                   .help = "How far each output of the backbone may be from the recorded one "
                           "(default: as far as another processor's may)"},
    [THREADS] = CLI_THREADS_FLAG,
    [JSON] = CLI_JSON_FLAG,
};

typedef struct replay {
    const cli_value *args;
    cli_evidence evidence;
    struct dirent **beside; // The YAML files in the model's folder.
    size_t beside_count;
    size_t same, different, unreadable, untaught;
} replay;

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
        fputs("; give that policy with --policy", stdout);
    } else if (strcmp(field, "model") == 0) {
        print_value(", and is now ", json_object_get(item, "replayed"));
        fputs("; replay it with the model that made it", stdout);
    } else if (strcmp(field, "image") == 0) {
        fputs(", which is none of those given", stdout);
    } else {
        print_value(", and is now ", json_object_get(item, "replayed"));
    }
    putchar('\n');
}

static hunch_status report(replay *r, const hunch_record *record, json_t *differences,
                           hunch_error *error) {
    const size_t count = json_array_size(differences);
    ++*(count ? &r->different : &r->same);
    if (count > 0 || (r->args[JSON].given && isatty(STDOUT_FILENO))) {
        cli_progress_clear();
    }
    if (r->args[JSON].given) {
        return cli_json_print(json_pack("{s:I, s:s?, s:b, s:O}", "line", (json_int_t)record->line,
                                        "case", record->case_id, "same", count == 0, "differences",
                                        differences),
                              error);
    }
    for (size_t i = 0; i < count; i++) {
        print_difference(r->args[RECORDS].text, record, json_array_get(differences, i));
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
    json_t *differences = NULL;
    r->untaught += cli_predates_teaching(r->evidence.inputs.model, record);
    hunch_status status = cli_find_differences(&r->evidence, record, &differences, error);
    if (status == HUNCH_OK) {
        status = report(r, record, differences, error);
    } else {
        hn_error_prefix(error, "%s:%zu", r->args[RECORDS].text, record->line);
        status = pass_over(r, error);
    }
    json_decref(differences);
    return status;
}

static int is_yaml(const struct dirent *entry) {
    return entry->d_type != DT_FIFO && fnmatch("*.y?(a)ml", entry->d_name, FNM_EXTMATCH) == 0;
}

// Those given, or else the model's own; then any that a record may name without their being given.
static hunch_status open_policies(replay *r, hunch_error *error) {
    const cli_value *given = &r->args[POLICY];
    cli_evidence *e = &r->evidence;
    const hunch_model *model = e->inputs.model;
    const char *folder = hn_path_beside(&e->inputs.arena, model->path, ".");
    if (!folder) {
        return hn_out_of_memory(error);
    }
    const int count = scandir(folder, &r->beside, is_yaml, alphasort);
    r->beside_count = count > 0 ? (size_t)count : 0;
    HN_TRY(HN_ALLOC(&e->inputs.arena, e->policies, given->count + r->beside_count + 3, error));
    do {
        const char *path = given->given ? given->all[e->policy_count].text : NULL;
        HN_TRY(hunch_policy_load(model, path, &e->policies[e->policy_count], error));
    } while (++e->policy_count < given->count);
    for (size_t i = 0; i < r->beside_count; i++) {
        const char *path = hn_path_beside(&e->inputs.arena, model->path, r->beside[i]->d_name);
        e->policy_count +=
            path && hunch_policy_load(model, path, &e->policies[e->policy_count], NULL) == HUNCH_OK;
    }
    HN_TRY(hn_policy_read_carried(model, &e->policies[e->policy_count++], error));
    return hn_policy_create(model, &e->policies[e->policy_count++], error);
}

static hunch_status open_images(cli_evidence *e, const cli_value *operands, hunch_error *error) {
    hn_arena *arena = &e->inputs.arena;
    hn_paths *lists = NULL;
    HN_TRY(HN_ALLOC(arena, lists, operands->count, error));
    for (size_t i = 0; i < operands->count; i++) {
        const char *path = operands->all[i].text;
        lists[i] = (hn_paths){(const char **)&operands->all[i].text, 1};
        HN_TRY(hn_is_folder(path) ? hn_list_images(path, arena, cli_progress(), &lists[i], error)
                                  : HUNCH_OK);
        e->image_count += lists[i].count;
    }
    HN_TRY(HN_ALLOC(arena, e->images, e->image_count, error));
    for (size_t i = 0, done = 0; i < operands->count; i++) {
        for (size_t j = 0; j < lists[i].count; j++, done++) {
            const hunch_image image = {.path = e->images[done].path = lists[i].paths[j]};
            hn_progress_step(cli_progress(), "Reading the images", done, e->image_count);
            HN_TRY(hunch_image_checksum(&image, e->images[done].checksum.text, error));
        }
    }
    return HUNCH_OK;
}

static hunch_status open_evidence(replay *r, hunch_error *error) {
    const cli_value *args = r->args;
    cli_evidence *e = &r->evidence;
    e->tolerance = args[TOLERANCE].given ? args[TOLERANCE].number : NAN;
    HN_TRY(cli_open_model(&e->inputs, args[MODEL].text, error));
    HN_TRY(open_policies(r, error));
    HN_TRY(open_images(e, &args[IMAGES], error));
    return e->image_count ? cli_open_engine(&e->inputs, args[THREADS].integer, error) : HUNCH_OK;
}

static hunch_status replay_all(replay *r, hunch_records **records, hunch_error *error) {
    const char *path = r->args[RECORDS].text;
    HN_TRY(open_evidence(r, error));
    HN_TRY(hunch_records_open(path, records, error));
    const hn_progress progress = cli_progress();
    for (const hunch_record *record; hunch_records_next(*records, &record, error);) {
        hn_progress_step(progress, "Replaying, in KiB",
                         (size_t)hn_records_place(*records).start / 1024,
                         (size_t)hn_records_size(*records) / 1024);
        HN_TRY(record ? replay_record(r, record, error) : pass_over(r, error));
    }
    cli_progress_clear();
    if (hn_records_were_torn(*records)) {
        cli_warn("%s: passed over a torn last line, which was never reported as saved", path);
    }
    if (r->untaught) {
        cli_warn(
            "%s: %zu of these were made with a model that was taught otherwise, so their results were not "
            "compared; the model that made them can do that",
            path, r->untaught);
    }
    const size_t count = r->same + r->different + r->unreadable;
    if (count == 0) {
        return hn_invalid(error, "%s: holds no records", path);
    }
    if (!r->args[JSON].given) {
        printf("%zu record%s: %zu the same, %zu different", count, cli_plural(count), r->same,
               r->different);
        printf(r->unreadable ? ", %zu not replayed.\n" : ".\n", r->unreadable);
        cli_print_notice(r->evidence.inputs.model);
    }
    return HUNCH_OK;
}

static int run(const cli_value *args) {
    replay r = {.args = args};
    hunch_records *records = NULL;
    hunch_error error;
    const int exit_status = cli_report(replay_all(&r, &records, &error), &error);
    hunch_records_free(records);
    for (size_t i = 0; i < r.evidence.policy_count; i++) {
        hunch_policy_free(r.evidence.policies[i]);
    }
    for (size_t i = 0; i < r.beside_count; i++) {
        free(r.beside[i]);
    }
    free((void *)r.beside);
    cli_close(&r.evidence.inputs);
    return r.different || r.unreadable ? CLI_EXIT_FAILURE : exit_status;
}

const cli_command cli_replay_command = {
    .name = "replay",
    .summary = "Recompute recorded cases, and report any difference",
    .details = "The exit status is 1 if a record differs or cannot be read.\n\n"
               "  hunch replay chest cases.jsonl images/*.dcm --policy night-shift.yaml\n",
    CLI_FLAGS(flags),
    .run = run,
};
