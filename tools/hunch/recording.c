#include "tools/hunch/recording.h"

#include <stdlib.h>
#include <string.h>

#include "policy/record/identity.h"
#include "runtime/image/image.h"
#include "tools/hunch/answers.h"
#include "tools/hunch/output.h"

int cli_check_record_flags(const cli_value *flags) {
    const char *stray = flags[CLI_RECORD_CASE].given         ? "case"
                        : flags[CLI_RECORD_UNFINISHED].given ? "unfinished"
                        : flags[CLI_RECORD_RESUME].given     ? "resume"
                                                             : NULL;
    if (stray && !flags[CLI_RECORD_FILE].given) {
        return cli_bad_usage("--%s needs --record FILE", stray);
    }
    hunch_error error;
    if (hn_check_case_id(flags[CLI_RECORD_CASE].text, &error) != HUNCH_OK) {
        return cli_bad_usage("--case: %s", error.message);
    }
    if (flags[CLI_RECORD_CASE].given && !*flags[CLI_RECORD_CASE].text) {
        return cli_bad_usage("--case: the case id is empty");
    }
    return CLI_EXIT_OK;
}

// A search for the last record of a case. The image must match even when the id does, so that no
// slip of the keyboard can put one patient's answers beside another's image.
typedef struct search {
    const char *path, *case_id, *checksum;
    const hunch_image *view;

    bool id_seen, image_seen;
    char *json; // Of the last that matches.
    char found_id[HUNCH_MAX_CASE_ID + 1];
    size_t line;
} search;

static hunch_status consider(search *s, const hunch_record *record, hunch_error *error) {
    const char *id = record->case_id ? record->case_id : "";
    if (s->case_id && strcmp(s->case_id, id) != 0) {
        return HUNCH_OK;
    }
    s->id_seen = true;
    if (!record->image_checksum || strcmp(record->image_checksum, s->checksum) != 0) {
        return HUNCH_OK;
    }
    s->image_seen = true;
    if (record->flip != s->view->flip ||
        memcmp(&record->region, &s->view->region, sizeof record->region) != 0) {
        return HUNCH_OK;
    }
    if (s->json && strcmp(s->found_id, id) != 0) {
        return hn_invalid(error,
                          "%s: cases \"%s\" and \"%s\" both have this image; choose with --case",
                          s->path, s->found_id, id);
    }
    free(s->json);
    s->json = strdup(record->json);
    s->line = record->line;
    snprintf(s->found_id, sizeof s->found_id, "%s", id);
    return s->json ? HUNCH_OK : hn_out_of_memory(error);
}

static hunch_status find(search *s, hunch_error *error) {
    hunch_records *records = NULL;
    hunch_status status = hunch_records_open(s->path, &records, error);
    const hunch_record *record = NULL;
    while (status == HUNCH_OK && hunch_records_next(records, &record, error)) {
        if (record) {
            status = consider(s, record, error);
        } else {
            cli_warn("%s", error->message);
        }
    }
    hunch_records_free(records);
    if (status != HUNCH_OK || s->json) {
        return status;
    }
    if (s->image_seen) {
        return hn_invalid(error, "%s: this image was recorded with another --region or --flip",
                          s->path);
    }
    if (s->case_id) {
        return hn_invalid(error, "%s: case \"%s\" %s", s->path, s->case_id,
                          s->id_seen ? "was recorded with another image" : "has no record");
    }
    return hn_invalid(error, "%s: no record has this image", s->path);
}

static hunch_status resume(cli_inputs *inputs, search *s, hunch_error *error) {
    HN_TRY(find(s, error));
    const hunch_status status = hunch_session_resume(inputs->session, s->json, error);
    if (status != HUNCH_OK) {
        hn_error_prefix(error, "%s:%zu", s->path, s->line);
    }
    return status;
}

static hunch_status start(cli_inputs *inputs, const hunch_image *image, const cli_value *flags,
                          hunch_error *error) {
    const char *path = flags[CLI_RECORD_FILE].text;
    const char *case_id = flags[CLI_RECORD_CASE].text;
    hn_checksum checksum;
    HN_TRY(hunch_image_checksum(image, checksum.text, error));
    if (flags[CLI_RECORD_RESUME].given) {
        search s = {.path = path, .case_id = case_id, .checksum = checksum.text, .view = image};
        const hunch_status status = resume(inputs, &s, error);
        free(s.json);
        HN_TRY(status);
    } else {
        HN_TRY(cli_run_image(inputs, image, error));
        HN_TRY(hunch_session_set_case_id(inputs->session, case_id, error));
        HN_TRY(hunch_session_set_image(inputs->session, checksum.text, image, error));
    }
    return hunch_records_create(path, error);
}

// The file is read once, so that the checksum is of the very bytes that the engine sees.
hunch_status cli_start_recorded_case(cli_inputs *inputs, const char *argument, hunch_image view,
                                     const cli_value *flags, hunch_error *error) {
    hn_bytes bytes = {0};
    HN_TRY(cli_open_image(argument, &view, &bytes, error));
    if (!bytes.data) {
        HN_TRY(hn_file_read(argument, HN_MAX_IMAGE_BYTES, &bytes, error));
        view.data = bytes.data;
        view.size = bytes.size;
    }
    const hunch_status status = start(inputs, &view, flags, error);
    free(bytes.data);
    return status;
}

cli_receipt cli_save_case(const cli_inputs *inputs, const cli_value *flags, bool cut_off) {
    cli_receipt receipt = {
        .path = flags[CLI_RECORD_FILE].text,
        .state = cut_off || flags[CLI_RECORD_UNFINISHED].given ? HUNCH_CASE_UNFINISHED
                                                               : HUNCH_CASE_FINISHED,
    };
    receipt.saved = receipt.path && hunch_records_append(receipt.path, inputs->session,
                                                         receipt.state, &receipt.error) == HUNCH_OK;
    if (receipt.error.status != HUNCH_OK) {
        hn_error_prefix(&receipt.error, "the case was not saved");
    }
    return receipt;
}
