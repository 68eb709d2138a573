// The records as a table for a spreadsheet.
#include "core/text/csv.h"

#include <math.h>
#include <string.h>

#include "core/file.h"
#include "core/text/text.h"
#include "tools/hunch-ui/records.h"

static const char *text_of(const json_t *json) {
    return json_is_string(json) ? json_string_value(json) : "";
}

// Such as: wing_color=black,white (probably); size=none; shape=? (set)
static hunch_status write_steps(FILE *stream, const void *steps, hunch_error *error) {
    (void)error;
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        const json_t *answer = json_object_get(step, "answer");
        const char *source = text_of(json_object_get(step, "source"));
        fprintf(stream, "%s%s", i ? "; " : "", text_of(json_object_get(step, "question")));
        for (size_t o = 0; o < json_array_size(answer); o++) {
            fprintf(stream, "%c%s", o ? ',' : '=', text_of(json_array_get(answer, o)));
        }
        if (json_array_size(answer) == 0) {
            fputs(json_is_array(answer) ? "=none" : "=?", stream);
        }
        const char *note =
            strcmp(source, "set") == 0 ? source : text_of(json_object_get(step, "certainty"));
        if (*note) {
            fprintf(stream, " (%s)", note);
        }
    }
    return HUNCH_OK;
}

static void write_answers(hn_csv_writer *w, const hunch_record *record) {
    json_t *json = json_loads(record->json, 0, NULL);
    hn_arena scratch = {0};
    const char *text = NULL;
    w->failed |= !json || hn_write_to_text(write_steps, json_object_get(json, "steps"), &scratch,
                                           &text, NULL) != HUNCH_OK;
    hn_csv_text(w, text);
    hn_arena_free(&scratch);
    json_decref(json);
}

static const char *yes_or_no(bool truth) {
    return truth ? "yes" : "no";
}

static hunch_status write_row(hn_csv_writer *w, const hunch_record *r) {
    hn_csv_text(w, r->case_id);
    hn_csv_text(w, r->time);
    hn_csv_text(w, yes_or_no(r->state == HUNCH_CASE_FINISHED));
    hn_csv_text(w, r->label ? r->label : hn_format_number(r->value, 6).text);
    hn_csv_number(w, r->label ? r->probability : NAN, 6);
    hn_csv_text(w, hunch_decision_name(r->decision));
    hn_csv_text(w, yes_or_no(r->provisional));
    hn_csv_number(w, r->spent, 9);
    hn_csv_number(w, r->budget, 9);
    write_answers(w, r);
    const char *names[] = {r->model_name,     r->model_checksum, r->policy_checksum,
                           r->image_checksum, r->notice,         r->author};
    for (size_t i = 0; i < HN_COUNT(names); i++) {
        hn_csv_text(w, names[i]);
    }
    hn_csv_text(w, isnan(r->familiarity) ? NULL : yes_or_no(r->familiarity < HUNCH_UNFAMILIAR));
    hn_csv_text(w, r->excluded);
    return hn_csv_end_row(w, NULL);
}

static bool write_table(FILE *stream, hunch_records *records) {
    hn_csv_writer w = {.stream = stream, .crlf = true};
    fputs("\xef\xbb\xbf", stream); // The mark of UTF-8, without which Excel garbles every accent.
    hn_csv_names(
        &w, "case,time,finished,label,probability,decision,provisional,spent,budget,answers,"
            "model,model_checksum,policy_checksum,image_checksum,notice,by,unfamiliar,excluded");
    bool written = hn_csv_end_row(&w, NULL) == HUNCH_OK;
    for (const hunch_record *record; written && hunch_records_next(records, &record, NULL);) {
        written = !record || (write_row(&w, record) == HUNCH_OK && !ferror(stream));
    }
    return written;
}

hunch_status ui_reply_csv(const ui_app *app, ui_response *response, hunch_error *error) {
    hunch_records *records = NULL;
    UI_TRY(hunch_records_open(app->options.record, &records, error));
    FILE *stream = open_memstream(&response->body.data, &response->body.size);
    bool written = stream && write_table(stream, records);
    written &= stream && fclose(stream) == 0;
    hunch_records_free(records);
    response->type = "text/csv; charset=utf-8";
    return written ? HUNCH_OK : ui_out_of_memory(error);
}
