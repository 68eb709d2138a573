// The records as a table for a spreadsheet.
#include <string.h>

#include "core/text/json.h"
#include "core/text/text.h"
#include "tools/common/export/formats.h"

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

// Such as: crow; wren
static hunch_status write_names(FILE *stream, const void *names, hunch_error *error) {
    (void)error;
    for (size_t i = 0; i < json_array_size(names); i++) {
        fprintf(stream, "%s%s", i ? "; " : "", text_of(json_array_get(names, i)));
    }
    return HUNCH_OK;
}

static void write_cell(hn_csv_writer *w, hn_writer *writer, const json_t *json, const char *key) {
    hn_arena scratch = {0};
    const char *text = NULL;
    w->failed |= !json || hn_write_to_text(writer, json_object_get(json, key), &scratch, &text,
                                           NULL) != HUNCH_OK;
    hn_csv_text(w, text);
    hn_arena_free(&scratch);
}

static const char *yes_or_no(bool truth) {
    return truth ? "yes" : "no";
}

static hunch_status write_row(void *context, const hunch_record *r, hunch_error *error) {
    hn_csv_writer *w = context;
    hn_csv_text(w, r->case_id);
    hn_csv_text(w, r->time);
    hn_csv_text(w, yes_or_no(r->state == HUNCH_CASE_FINISHED));
    json_t *json = json_loads(r->json, 0, NULL);
    const bool multilabel = json_object_get(json, "present");
    if (multilabel) {
        write_cell(w, write_names, json, "present");
    } else {
        hn_csv_text(w, r->label ? r->label : hn_format_number(r->value, 6).text);
    }
    hn_csv_number(w, r->label && !multilabel ? r->probability : NAN, 6);
    hn_csv_text(w, hunch_decision_name(r->decision));
    hn_csv_text(w, yes_or_no(r->provisional));
    hn_csv_number(w, r->spent, 9);
    hn_csv_number(w, r->budget, 9);
    write_cell(w, write_steps, json, "steps");
    const char *names[] = {r->model_name,     r->model_checksum, r->policy_checksum,
                           r->image_checksum, r->notice,         r->author};
    for (size_t i = 0; i < HN_COUNT(names); i++) {
        hn_csv_text(w, names[i]);
    }
    hn_csv_text(w, isnan(r->familiarity) ? NULL : yes_or_no(r->familiarity < HUNCH_UNFAMILIAR));
    hn_csv_text(w, r->excluded);
    const char *more[] = {r->scientific_name, r->rarity, yes_or_no(r->corrected),
                          r->predicted,       r->file,   r->origin.time};
    for (size_t i = 0; i < HN_COUNT(more); i++) {
        hn_csv_text(w, more[i]);
    }
    hn_csv_number(w, r->origin.placed ? r->origin.latitude : NAN, 0);
    hn_csv_number(w, r->origin.placed ? r->origin.longitude : NAN, 0);
    hn_csv_text(w, text_of(json_object_get(json, "critical")));
    write_cell(w, write_names, json, "suspected");
    json_decref(json);
    return hn_csv_end_row(w, error);
}

hunch_status hn_export_table(hn_csv_writer *w, const hn_export *export, hunch_error *error) {
    fputs("\xef\xbb\xbf",
          w->stream); // The mark of UTF-8, without which Excel garbles every accent.
    hn_csv_names(
        w,
        "case,time,finished,label,probability,decision,provisional,spent,budget,answers,"
        "model,model_checksum,policy_checksum,image_checksum,notice,by,unfamiliar,excluded,"
        "scientific_name,rarity,corrected,predicted,file,taken,latitude,longitude,critical,suspected");
    HN_TRY(hn_csv_end_row(w, error));
    return hn_visit_records(export->records, (hn_record_visitor){write_row, w, export->progress},
                            error);
}
