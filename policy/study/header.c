#include "policy/study/header.h"

#include <string.h>
#include <strings.h>

#include "core/text/sheet.h"
#include "core/text/text.h"

enum {
    MOST_SPELLING_CHECKS = 64,
};

// Every column that means something to a model has a role: these three, then one for each
// concept's answer, each concept's output, each question's certainty and each independent label.
enum {
    ID,
    IMAGE,
    LABEL,
    FIRST_ANSWER
};

typedef struct roles {
    hn_lookup lookup;
    size_t first_output, first_certainty, first_label;
    size_t *columns; // The first column in each role,
    size_t *repeats; // and a second, which is an error only if the role is needed.
    const hn_row *row;
} roles;

static hunch_status list_roles(hn_arena *arena, const hunch_model *model, roles *r,
                               hunch_error *error) {
    r->first_output = FIRST_ANSWER + model->concept_count;
    r->first_certainty = r->first_output + model->concept_count;
    r->first_label = r->first_certainty + model->question_count;
    const size_t count = r->first_label + (model->head.multilabel ? model->label_count : 0);
    const char **names = NULL;
    HN_TRY(HN_ALLOC(arena, names, count, error));
    HN_TRY(HN_ALLOC(arena, r->columns, count, error));
    HN_TRY(HN_ALLOC(arena, r->repeats, count, error));
    names[ID] = "id";
    names[IMAGE] = "image";
    names[LABEL] = "label";
    for (size_t c = 0; c < model->concept_count; c++) {
        names[FIRST_ANSWER + c] = model->concepts[c];
        names[r->first_output + c] = hn_arena_printf(arena, "raw:%s", model->concepts[c]);
    }
    for (size_t q = 0; q < model->question_count; q++) {
        names[r->first_certainty + q] =
            hn_arena_printf(arena, "certainty:%s", model->questions[q].id);
    }
    for (size_t i = r->first_label; i < count; i++) {
        names[i] = hn_arena_printf(arena, "label:%s", model->labels[i - r->first_label]);
    }
    for (size_t i = 0; i < count; i++) {
        r->columns[i] = r->repeats[i] = HUNCH_NOT_FOUND;
        if (!names[i]) {
            return hn_out_of_memory(error);
        }
    }
    if (hn_names_check_unique(HN_NAMES(names, count), "column", error) != HUNCH_OK) {
        return hn_within("the model has a concept with a name that tables reserve",
                         HUNCH_ERROR_INVALID, error);
    }
    return hn_lookup_create(arena, names, count, &r->lookup, error);
}

static void assign_columns(roles *r) {
    for (size_t i = 0; i < r->row->count; i++) {
        const size_t role = hn_lookup_find(&r->lookup, r->row->cells[i]);
        if (role != HUNCH_NOT_FOUND) {
            (r->columns[role] == HUNCH_NOT_FOUND ? r->columns : r->repeats)[role] = i;
        }
    }
}

static bool has_any(const roles *r, size_t first, size_t count) {
    bool any = false;
    for (size_t role = first; role < first + count; role++) {
        any |= r->columns[role] != HUNCH_NOT_FOUND;
    }
    return any;
}

// Suggests the nearest of the columns that mean nothing.
static hunch_status report_missing(const roles *r, const char *name, hunch_error *error) {
    size_t spare = 0;
    for (size_t i = 0; i < r->row->count; i++) {
        if (hn_lookup_find(&r->lookup, r->row->cells[i]) == HUNCH_NOT_FOUND) {
            r->row->cells[spare++] = r->row->cells[i];
        }
    }
    const char *nearest =
        hn_names_nearest(HN_NAMES((const char *const *)r->row->cells, spare), name);
    return nearest ? hn_invalid(error, "no column \"%s\"; is \"%s\" meant to be it?", name, nearest)
                   : hn_invalid(error, "no column \"%s\"", name);
}

static hunch_status check_roles(const roles *r, size_t first, size_t count, bool required,
                                hunch_error *error) {
    for (size_t role = first; role < first + count; role++) {
        if (r->repeats[role] != HUNCH_NOT_FOUND) {
            return hn_invalid(error, "columns %zu and %zu are both \"%s\"", r->columns[role] + 1,
                              r->repeats[role] + 1, r->lookup.names[role]);
        }
        if (required && r->columns[role] == HUNCH_NOT_FOUND) {
            return report_missing(r, r->lookup.names[role], error);
        }
    }
    return HUNCH_OK;
}

static hunch_status take_inputs(const roles *r, const hunch_model *model, unsigned parts,
                                hn_header *header, hunch_error *error) {
    if (parts & HN_TABLE_INPUTS) {
        const bool raw = has_any(r, r->first_output, model->concept_count);
        if (!raw && !has_any(r, IMAGE, 1)) {
            return hn_invalid(error, "no column \"image\", and no \"raw:\" columns in its place");
        }
        parts |= raw ? HN_TABLE_OUTPUTS : HN_TABLE_IMAGES;
    }
    HN_TRY(check_roles(r, IMAGE, 1, parts & HN_TABLE_IMAGES, error));
    if (!has_any(r, ID, 2)) {
        return hn_invalid(error, "no column \"image\" or \"id\"");
    }
    HN_TRY(check_roles(r, ID, 1, false, error));
    header->id = r->columns[ID];
    header->image = r->columns[IMAGE];
    header->needs_images = parts & HN_TABLE_IMAGES;
    if (parts & HN_TABLE_OUTPUTS) {
        HN_TRY(check_roles(r, r->first_output, model->concept_count, true, error));
        header->outputs = r->columns + r->first_output;
    }
    return HUNCH_OK;
}

// Certainties are optional, so a misspelt one would pass for an extra column.
static hunch_status check_spelling(const roles *r, const hunch_model *model, hunch_error *error) {
    const hn_names names = HN_NAMES(r->lookup.names + r->first_certainty, model->question_count);
    for (size_t i = 0, checks = 0; i < r->row->count && checks < MOST_SPELLING_CHECKS; i++) {
        const char *cell = r->row->cells[i];
        if (strncasecmp(cell, "certain", strlen("certain")) != 0 ||
            hn_lookup_find(&r->lookup, cell) != HUNCH_NOT_FOUND) {
            continue;
        }
        checks++;
        const char *nearest = hn_names_nearest(names, cell);
        if (nearest && !has_any(r, hn_lookup_find(&r->lookup, nearest), 1)) {
            return hn_invalid(error, "unknown column \"%s\"; did you mean \"%s\"?", cell, nearest);
        }
    }
    return HUNCH_OK;
}

static hunch_status take_truth(const roles *r, const hunch_model *model, hn_header *header,
                               hunch_error *error) {
    HN_TRY(model->head.multilabel ? check_roles(r, r->first_label, model->label_count, true, error)
                                  : check_roles(r, LABEL, 1, true, error));
    HN_TRY(check_roles(r, FIRST_ANSWER, model->concept_count, true, error));
    HN_TRY(check_roles(r, r->first_certainty, model->question_count, false, error));
    HN_TRY(check_spelling(r, model, error));
    header->label = r->columns[LABEL];
    header->labels = model->head.multilabel ? r->columns + r->first_label : NULL;
    header->answers = r->columns + FIRST_ANSWER;
    if (has_any(r, r->first_certainty, model->question_count)) {
        header->certainties = r->columns + r->first_certainty;
    }
    return HUNCH_OK;
}

static hunch_status take_columns(roles *r, const hunch_model *model, unsigned parts,
                                 hn_header *header, hunch_error *error) {
    HN_TRY(hn_row_read(&header->rest, &header->row, error));
    assign_columns(r);
    if (!has_any(r, 0, r->lookup.count)) {
        return hn_invalid(
            error,
            "no header with \"image\" or \"id\", in cells parted by commas, semicolons or tabs");
    }
    HN_TRY(take_inputs(r, model, parts, header, error));
    return parts & HN_TABLE_TRUTH ? take_truth(r, model, header, error) : HUNCH_OK;
}

hunch_status hn_header_read(hn_arena *arena, const hn_table *table, const char *text,
                            unsigned parts, hn_header *header, hunch_error *error) {
    *header = (hn_header){.label = HUNCH_NOT_FOUND};
    roles r = {.row = &header->row};
    HN_TRY(hn_within(table->path, list_roles(arena, table->model, &r, error), error));
    HN_TRY(hn_row_create(arena, text, &header->row, error));
    header->rest = hn_sheet_locate(&r.lookup, text, &header->row);
    const hunch_status status = take_columns(&r, table->model, parts, header, error);
    if (status != HUNCH_OK) {
        hn_error_prefix(error, "%s:%zu", table->path, header->row.line);
    }
    return status;
}
