#include "tools/hunch/case/recording.h"

#include <string.h>
#include <unistd.h>

#include "core/model/model.h"
#include "policy/record/identity.h"
#include "tools/common/output.h"
#include "tools/common/terminal.h"
#include "tools/hunch/case/answers.h"

int cli_check_record_flags(const cli_value *flags) {
    static const cli_flag names[] = {CLI_RECORD_FLAGS};
    for (size_t i = 0; i < CLI_RECORD_FLAG_COUNT; i++) {
        hunch_error error;
        if (flags[i].given && !flags[CLI_RECORD_FILE].given) {
            return cli_bad_usage("--%s needs --record FILE", names[i].name);
        }
        if (!flags[i].given || (i != CLI_RECORD_CASE && i != CLI_RECORD_BY)) {
            continue;
        }
        const char *what = i == CLI_RECORD_CASE ? "the case id" : "the name";
        if (hn_check_record_name(flags[i].text, what, &error) != HUNCH_OK) {
            return cli_bad_usage("--%s: %s", names[i].name, error.message);
        }
        if (!*flags[i].text) {
            return cli_bad_usage("--%s: %s is empty", names[i].name, what);
        }
    }
    return flags[CLI_RECORD_RESUME].given && flags[CLI_RECORD_AFRESH].given
               ? cli_bad_usage("give --resume or --afresh, not both")
               : CLI_EXIT_OK;
}

static hunch_status resume(cli_inputs *inputs, const char *path, const hunch_record *record,
                           cli_views *views, const hn_case_name *name, hunch_error *error) {
    hunch_session *session = inputs->session;
    const hunch_status status = hunch_session_resume(session, record->json, error);
    if (status != HUNCH_OK) {
        hn_error_prefix(error, "%s:%zu", path, record->line);
        return status;
    }
    HN_TRY(name->id ? hunch_session_set_case_id(session, name->id, error) : HUNCH_OK);
    hn_case_rename(name, session);
    return cli_add_new_views(inputs, views, error);
}

// Another part of the image is another case, such as the other knee. The whole image, where a part
// is waiting, is likelier to be a slip.
static hunch_status check_view(const char *path, const hunch_record **handover,
                               const hn_case_name *name, hunch_error *error) {
    const hunch_record *r = *handover;
    if (!r || (r->flip == name->flip && memcmp(&r->region, &name->region, sizeof r->region) == 0)) {
        return HUNCH_OK;
    }
    *handover = NULL;
    return name->region.width || name->flip
               ? HUNCH_OK
               : hn_invalid(
                     error,
                     "%s:%zu: this image has an unfinished record with a --region or --flip; "
                     "give the same, or --afresh",
                     path, r->line);
}

// A case goes by the first of its images that has a subject.
static hn_case_name name_of(const cli_recording *recording, const cli_views *views) {
    size_t first = 0;
    while (first < views->count && views->items[first].empty) {
        first++;
    }
    hn_case_name name = views->items[first < views->count ? first : 0].name;
    name.id = recording->flags[CLI_RECORD_CASE].text;
    return name;
}

// Force is not asked for twice: it holds for a case from when it was first recorded.
static hunch_status find_record(const cli_recording *recording, const hunch_model *model,
                                cli_views *views, hn_found *found, hunch_error *error) {
    const cli_value *flags = recording->flags;
    const hn_case_name name = name_of(recording, views);
    if (flags[CLI_RECORD_RESUME].given) {
        HN_TRY(hn_store_find_last(recording->store, &name, found, error));
    } else {
        HN_TRY(hn_store_check_id(recording->store, &name, error));
    }
    if (!flags[CLI_RECORD_RESUME].given && !flags[CLI_RECORD_AFRESH].given) {
        HN_TRY(hn_store_find_handover(recording->store, model, &name, found, error));
        HN_TRY(check_view(flags[CLI_RECORD_FILE].text, &found->record, &name, error));
    }
    views->items[0].image.force |= found->record && found->record->force;
    views->describes |= found->record != NULL;
    return HUNCH_OK;
}

static hunch_status start(const cli_recording *recording, cli_inputs *inputs, cli_views *views,
                          hn_found *found, hunch_error *error) {
    const cli_value *flags = recording->flags;
    const char *path = flags[CLI_RECORD_FILE].text;
    HN_TRY(hunch_session_set_author(inputs->session, flags[CLI_RECORD_BY].text, error));
    HN_TRY(views->count > 1 ? cli_start_views(inputs, views, error) : HUNCH_OK);
    HN_TRY(find_record(recording, inputs->model, views, found, error));
    const hunch_record *record = found->record;
    const bool trusted = flags[CLI_RECORD_RESUME].given &&
                         hn_model_shares_outputs(inputs->model, record->model_root);
    HN_TRY(views->count > 1 || trusted ? HUNCH_OK : cli_start_views(inputs, views, error));
    const hn_case_name name = name_of(recording, views);
    if (!record) {
        return hunch_session_set_case_id(inputs->session, name.id, error);
    }
    if (!flags[CLI_RECORD_RESUME].given) {
        cli_warn("%s:%zu: carrying on from this unfinished record and its %zu answer%s; --afresh "
                 "starts again",
                 path, record->line, record->step_count, cli_plural(record->step_count));
    }
    return resume(inputs, path, record, views, &name, error);
}

hunch_status cli_start_recorded_case(cli_recording *recording, cli_inputs *inputs, cli_views *views,
                                     hunch_error *error) {
    const hn_store_options options = {recording->flags[CLI_RECORD_FILE].text, .may_forget = true,
                                      .progress = cli_progress()};
    if (recording->flags[CLI_RECORD_RESUME].given && access(options.records, F_OK) != 0) {
        return hn_fail_errno(error, options.records);
    }
    HN_TRY(hn_store_open(options, &recording->store, error));
    hn_found found = {0};
    const hunch_status status = start(recording, inputs, views, &found, error);
    hn_found_free(&found);
    return status;
}

void cli_keep_draft(cli_recording *recording, const cli_inputs *inputs) {
    if (!recording->store) {
        return;
    }
    hunch_error error;
    char *record = NULL;
    hunch_status status =
        hunch_session_describe(inputs->session, HUNCH_PART_RECORD, &record, &error);
    recording->draft.record = record;
    if (status == HUNCH_OK) {
        status = hn_store_keep(recording->store, inputs->model, &recording->draft, NULL, &error);
    }
    if (status != HUNCH_OK) {
        cli_warn("the answers so far are not on the disk: %s", error.message);
    }
    hunch_text_free(record);
}

cli_receipt cli_save_case(const cli_recording *recording, const cli_inputs *inputs, bool cut_off) {
    const cli_value *flags = recording->flags;
    cli_receipt receipt = {
        .path = flags[CLI_RECORD_FILE].text,
        .state = cut_off || flags[CLI_RECORD_UNFINISHED].given ? HUNCH_CASE_UNFINISHED
                                                               : HUNCH_CASE_FINISHED,
    };
    receipt.saved =
        recording->store && hn_store_save(recording->store, recording->draft.key, inputs->session,
                                          receipt.state, &receipt.error) == HUNCH_OK;
    if (receipt.error.status != HUNCH_OK) {
        hn_error_prefix(&receipt.error, "the case was not saved");
    }
    hunch_error error;
    if (receipt.saved && recording->draft.key &&
        hn_store_drop(recording->store, recording->draft.key, &error) != HUNCH_OK) {
        cli_warn("%s", error.message);
    }
    return receipt;
}
