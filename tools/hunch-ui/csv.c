// The records as a table for a spreadsheet.
#include <math.h>
#include <string.h>

#include "tools/hunch-ui/records.h"

// The mark of UTF-8 comes first, without which Excel garbles every accent.
static const char header[] = "\xef\xbb\xbf"
                             "case,time,finished,label,probability,decision,provisional,spent,"
                             "budget,answers,model,model_checksum,policy_checksum,image_checksum,"
                             "notice,by,unfamiliar,excluded\r\n";

static void write_escaped(FILE *stream, const char *text) {
    for (; text && *text; text++) {
        fwrite(*text == '"' ? "\"\"" : text, 1, *text == '"' ? 2 : 1, stream);
    }
}

// A spreadsheet runs a cell that begins like a formula, even in quotes, unless ' comes first.
static void begin_text(FILE *stream, const char *text) {
    const char *first = text ? text + strspn(text, " ") : "";
    fputs(*first && strchr("=+-@\t\r\n", *first) ? "\"'" : "\"", stream);
    write_escaped(stream, text);
}

static void write_text(FILE *stream, const char *text, const char *after) {
    begin_text(stream, text);
    fprintf(stream, "\"%s", after);
}

// Such as: wing_color=black,white (probably); size=none; shape=? (set)
static void write_steps(FILE *stream, const json_t *steps) {
    begin_text(stream, json_string_value(json_object_get(json_array_get(steps, 0), "question")));
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        const json_t *answer = json_object_get(step, "answer");
        const char *certainty = json_string_value(json_object_get(step, "certainty"));
        const char *source = json_string_value(json_object_get(step, "source"));
        if (i > 0) {
            fputs("; ", stream);
            write_escaped(stream, json_string_value(json_object_get(step, "question")));
        }
        for (size_t o = 0; o < json_array_size(answer); o++) {
            fputc(o ? ',' : '=', stream);
            write_escaped(stream, json_string_value(json_array_get(answer, o)));
        }
        if (json_array_size(answer) == 0) {
            fputs(json_is_array(answer) ? "=none" : "=?", stream);
        }
        const char *note = source && strcmp(source, "set") == 0 ? source : certainty;
        if (note) {
            fputs(" (", stream);
            write_escaped(stream, note);
            fputc(')', stream);
        }
    }
    fputs("\",", stream);
}

static bool write_row(FILE *stream, const hunch_record *record) {
    json_t *json = json_loads(record->json, 0, NULL);
    write_text(stream, record->case_id, ",");
    write_text(stream, record->time, record->state == HUNCH_CASE_FINISHED ? ",yes," : ",no,");
    if (record->label) {
        write_text(stream, record->label, ",");
        fprintf(stream, "%.6g,", record->probability);
    } else {
        fprintf(stream, "%.6g,,", record->value);
    }
    write_text(stream, hunch_decision_name(record->decision),
               record->provisional ? ",yes," : ",no,");
    fprintf(stream, "%.9g,%.9g,", record->spent, record->budget);
    write_steps(stream, json_object_get(json, "steps"));
    write_text(stream, record->model_name, ",");
    write_text(stream, record->model_checksum, ",");
    write_text(stream, record->policy_checksum, ",");
    write_text(stream, record->image_checksum, ",");
    write_text(stream, record->notice, ",");
    write_text(stream, record->author, ",");
    fputs(isnan(record->familiarity)               ? ","
          : record->familiarity < HUNCH_UNFAMILIAR ? "yes,"
                                                   : "no,",
          stream);
    write_text(stream, record->excluded, "\r\n");
    const bool whole = json != NULL;
    json_decref(json);
    return whole;
}

hunch_status ui_reply_csv(const ui_app *app, ui_response *response, hunch_error *error) {
    hunch_records *records = NULL;
    UI_TRY(hunch_records_open(app->options.record, &records, error));
    FILE *stream = open_memstream(&response->body.data, &response->body.size);
    bool written = stream && fputs(header, stream) >= 0;
    for (const hunch_record *record; written && hunch_records_next(records, &record, NULL);) {
        written = !record || (write_row(stream, record) && !ferror(stream));
    }
    written &= stream && fclose(stream) == 0;
    hunch_records_free(records);
    response->type = "text/csv; charset=utf-8";
    return written ? HUNCH_OK : ui_out_of_memory(error);
}
