// From a table's cells to its cases.
#include "policy/study/table.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/text/sheet.h"
#include "core/text/text.h"
#include "core/text/typed.h"
#include "policy/maths/concepts.h"
#include "policy/study/header.h"

typedef struct reader {
    hn_table *table;
    const hunch_model *model;
    hn_header header;
    hn_lookup labels;
    hn_row row;
    size_t capacity;   // Of the table's cases.
    char decimal_mark; // That of the first fraction, or 0.
    hn_arena scratch;
    hunch_error *error;
} reader;

// Cells

static hunch_status get_cell(const reader *r, size_t column, const char **cell) {
    if (column >= r->row.count) {
        return hn_invalid(r->error, "the row ends at cell %zu, before \"%s\"", r->row.count,
                          r->header.row.cells[column]);
    }
    *cell = r->row.cells[column];
    return HUNCH_OK;
}

static hunch_status expected(const reader *r, size_t column, const char *what) {
    return hn_invalid(r->error, "%s must be %s, not \"%.100s\"", r->header.row.cells[column], what,
                      r->row.cells[column]);
}

static bool is_one_of(const char *cell, const char *const *words, size_t count) {
    return hn_names_find(HN_NAMES(words, count), cell, "", NULL) != HUNCH_NOT_FOUND;
}

// A table keeps to one decimal mark, so the other can only be a separator of thousands.
static hunch_status read_number(reader *r, size_t column, double *value) {
    const char *cell = NULL;
    HN_TRY(get_cell(r, column, &cell));
    if (!hn_cell_number(cell, value) || fabs(*value) > FLT_MAX) {
        return expected(r, column, "a finite number");
    }
    const char *mark = strpbrk(cell, ".,");
    if (mark && r->decimal_mark && *mark != r->decimal_mark) {
        return expected(r, column,
                        *mark == '.' ? "written with a decimal comma, like the numbers before it"
                                     : "written with a decimal point, like the numbers before it");
    }
    if (mark) {
        r->decimal_mark = *mark;
    }
    return HUNCH_OK;
}

static hunch_status read_truth_value(const reader *r, size_t column, bool *truth) {
    static const char *const yes[] = {"1", "true", "yes", "y", "t"};
    static const char *const no[] = {"0", "false", "no", "n", "f"};
    const char *cell = r->row.cells[column];
    double number = 0;
    *truth = is_one_of(cell, yes, HN_COUNT(yes));
    if (*truth || is_one_of(cell, no, HN_COUNT(no))) {
        return HUNCH_OK;
    }
    if (!hn_cell_number(cell, &number) || (number != 0 && number != 1)) {
        return expected(r, column, "1, 0, or empty for \"cannot tell\"");
    }
    *truth = number == 1;
    return HUNCH_OK;
}

// Answers

static hunch_status read_grade(reader *r, const hunch_question *question, size_t column,
                               hunch_answer *answer) {
    const char *cell = NULL;
    HN_TRY(get_cell(r, column, &cell));
    if (hn_cell_is_missing(cell)) {
        answer->cannot_tell = true;
        return HUNCH_OK;
    }
    double level = 0;
    HN_TRY(read_number(r, column, &level));
    for (size_t i = 0; i < question->option_count; i++) {
        answer->options |= (uint64_t)(question->options[i].level == level) << i;
    }
    return answer->options ? HUNCH_OK : expected(r, column, "one of its levels");
}

// Sets a bit for each concept that is true, and for each whose cell is empty.
static hunch_status read_ticks(const reader *r, const size_t *columns, size_t count,
                               uint64_t *ticked, uint64_t *empty) {
    for (size_t i = 0; i < count; i++) {
        const char *cell = NULL;
        bool truth = false;
        HN_TRY(get_cell(r, columns[i], &cell));
        if (hn_cell_is_missing(cell)) {
            *empty |= (uint64_t)1 << i;
        } else {
            HN_TRY(read_truth_value(r, columns[i], &truth));
        }
        *ticked |= (uint64_t)truth << i;
    }
    return HUNCH_OK;
}

static hunch_status read_answer(reader *r, const hunch_question *question, hunch_answer *answer) {
    const size_t *columns = r->header.answers + question->first_concept;
    if (question->kind == HUNCH_KIND_GRADE) {
        return read_grade(r, question, columns[0], answer);
    }
    uint64_t ticked = 0;
    uint64_t empty = 0;
    HN_TRY(read_ticks(r, columns, question->concept_count, &ticked, &empty));
    if ((size_t)__builtin_popcountll(empty) == question->concept_count) {
        answer->cannot_tell = true;
        return HUNCH_OK;
    }
    if (question->kind == HUNCH_KIND_ANY && empty) {
        return hn_invalid(
            r->error,
            "%s is empty, but other options of %s are not; write 0 for no, or leave them all empty for \"cannot tell\"",
            r->header.row.cells[columns[__builtin_ctzll(empty)]], question->id);
    }
    if (question->kind == HUNCH_KIND_ONE && __builtin_popcountll(ticked) != 1) {
        return hn_invalid(r->error, "exactly one option of %s must be 1, not %d", question->id,
                          __builtin_popcountll(ticked));
    }
    answer->options = question->kind == HUNCH_KIND_YES_NO ? (uint64_t)1 << ticked : ticked;
    return HUNCH_OK;
}

static hunch_status read_certainty(const reader *r, size_t column, hunch_answer *answer) {
    if (column >= r->row.count || hn_cell_is_missing(r->row.cells[column])) {
        return HUNCH_OK;
    }
    const hn_names stated = HN_NAMES(hn_certainty_names + 1, HN_CERTAINTY_COUNT - 1);
    const size_t found = hn_names_find(stated, r->row.cells[column], "certainty", r->error);
    if (found == HUNCH_NOT_FOUND) {
        return hn_within(r->header.row.cells[column], HUNCH_ERROR_INVALID, r->error);
    }
    answer->certainty = (hunch_certainty)(found + 1);
    return HUNCH_OK;
}

static hunch_status read_answers(reader *r, hn_case *c) {
    hunch_answer *answers = NULL;
    HN_TRY(HN_ALLOC(&r->table->arena, answers, r->model->question_count, r->error));
    for (size_t q = 0; q < r->model->question_count; q++) {
        HN_TRY(read_answer(r, &r->model->questions[q], &answers[q]));
        if (r->header.certainties) {
            HN_TRY(read_certainty(r, r->header.certainties[q], &answers[q]));
        }
    }
    c->truth.answers = answers;
    return HUNCH_OK;
}

// The rest of a case

// Between commas, "1,234" is as likely to be a whole number as a fraction.
static hunch_status read_target(reader *r, const char *cell, hn_case *c) {
    const char *comma = strchr(cell, ',');
    if (r->header.rest.delimiter == ',' && comma && strlen(comma) == 4 && *cell != '0') {
        return expected(r, r->header.label, "a number with a decimal point and no commas");
    }
    c->truth.label = HUNCH_NOT_FOUND;
    return read_number(r, r->header.label, &c->truth.value);
}

static hunch_status read_label(reader *r, hn_case *c) {
    if (r->header.labels) {
        uint64_t empty = 0;
        HN_TRY(read_ticks(r, r->header.labels, r->model->label_count, &c->truth.present, &empty));
        c->truth.absent = ~(c->truth.present | empty);
        c->truth.label = HUNCH_NOT_FOUND;
        return HUNCH_OK;
    }
    const char *cell = NULL;
    HN_TRY(get_cell(r, r->header.label, &cell));
    if (r->model->label_count == 0) {
        return read_target(r, cell, c);
    }
    double number = 0;
    c->truth.label = hn_lookup_find(&r->labels, cell);
    if (c->truth.label == HUNCH_NOT_FOUND && hn_cell_number(cell, &number)) { // 2.0 for 2.
        c->truth.label = hn_lookup_find(&r->labels, hn_format_number(number, 0).text);
    }
    if (c->truth.label != HUNCH_NOT_FOUND) {
        return HUNCH_OK;
    }
    if (!*cell || !hn_text_is_utf8(cell)) {
        return hn_invalid(r->error, "the label is %s", *cell ? "not UTF-8 text" : "empty");
    }
    c->truth.label = hunch_model_find_label(r->model, cell, r->error); // For its message.
    return c->truth.label == HUNCH_NOT_FOUND ? HUNCH_ERROR_INVALID : HUNCH_OK;
}

static hunch_status read_outputs(reader *r, hn_case *c) {
    bool blank = r->table->has_descriptions;
    for (size_t i = 0; blank && i < r->model->concept_count; i++) {
        const size_t column = r->header.outputs[i];
        blank = column < r->row.count && !*r->row.cells[column];
    }
    if (blank) {
        return HUNCH_OK;
    }
    float *outputs = NULL;
    HN_TRY(HN_ALLOC(&r->table->arena, outputs, r->model->concept_count, r->error));
    for (size_t i = 0; i < r->model->concept_count; i++) {
        double value = 0;
        HN_TRY(read_number(r, r->header.outputs[i], &value));
        outputs[i] = (float)value;
    }
    c->outputs = outputs;
    return HUNCH_OK;
}

static hunch_status read_names(const reader *r, hn_case *c) {
    const hn_header *header = &r->header;
    char none[] = "";
    char *id = header->id < r->row.count ? r->row.cells[header->id] : none;
    char *image = header->image < r->row.count ? r->row.cells[header->image] : none;
    if (!*image && (header->needs_images || !*id)) {
        const bool by_id = !header->needs_images && header->id != HUNCH_NOT_FOUND;
        return hn_invalid(r->error, "the %s is empty", by_id ? "id" : "image");
    }
    hn_path_normalise(image);
    c->id = hn_arena_printf(&r->table->arena, "%s", *id ? id : image);
    if (header->needs_images) {
        c->image = hn_path_beside(&r->table->arena, r->table->path, image);
    }
    return c->id && (c->image || !header->needs_images) ? HUNCH_OK : hn_out_of_memory(r->error);
}

static hunch_status read_case(reader *r, hn_case *c) {
    *c = (hn_case){.line = r->row.line};
    HN_TRY(hn_row_check_width(&r->row, &r->header.row, r->header.rest.delimiter, r->error));
    HN_TRY(read_names(r, c));
    if (r->header.answers) {
        HN_TRY(read_label(r, c));
        HN_TRY(read_answers(r, c));
    }
    return r->header.outputs ? read_outputs(r, c) : HUNCH_OK;
}

// The table

static hunch_status too_many_cases(hunch_error *error) {
    return hn_fail(error, HUNCH_ERROR_LIMIT, "past the limit of %d cases", HN_TABLE_MAX_CASES);
}

static hunch_status make_room(reader *r) {
    hn_table *table = r->table;
    if (table->count == HN_TABLE_MAX_CASES) {
        return too_many_cases(r->error);
    }
    if (table->count == r->capacity) {
        r->capacity = 2 * r->capacity + 64;
        hn_case *grown = realloc(table->cases, r->capacity * sizeof *grown);
        if (!grown) {
            return hn_out_of_memory(r->error);
        }
        table->cases = grown;
    }
    return HUNCH_OK;
}

static hunch_status read_row(reader *r) {
    HN_TRY(hn_row_read(&r->header.rest, &r->row, r->error));
    if (hn_row_is_blank(&r->row, 0) || hn_row_repeats(&r->row, &r->header.row)) {
        return HUNCH_OK;
    }
    HN_TRY(make_room(r));
    return read_case(r, &r->table->cases[r->table->count++]);
}

static hunch_status read_table(reader *r, unsigned parts, hn_progress progress) {
    const char *path = r->table->path;
    char *text = NULL;
    const size_t rows = hn_rows_count(path, HN_TABLE_MAX_CASES + 1); // With the header.
    if (rows > HN_TABLE_MAX_CASES + 1) {
        return hn_within(path, too_many_cases(r->error), r->error);
    }
    HN_TRY(hn_file_read_text(&r->scratch, path, HN_TABLE_MAX_MIB * HN_MIB, &text, r->error));
    HN_TRY(hn_header_read(&r->scratch, r->table, text, parts, &r->header, r->error));
    r->table->has_certainties = r->header.certainties != NULL;
    HN_TRY(hn_row_create(&r->scratch, text, &r->row, r->error));
    HN_TRY(hn_lookup_create(&r->scratch, r->model->labels, r->model->label_count, &r->labels,
                            r->error));
    while (*r->header.rest.at) {
        const hunch_status status = read_row(r);
        hn_progress_step(progress, "Reading the table", r->table->count + 1, rows);
        if (status != HUNCH_OK) {
            hn_error_prefix(r->error, "%s:%zu", path, r->row.line);
            return status;
        }
    }
    return r->table->count ? HUNCH_OK : hn_invalid(r->error, "%s: no cases below the header", path);
}

hunch_status hn_table_read(const hunch_model *model, const char *path, unsigned parts,
                           hn_progress progress, hn_table *table, hunch_error *error) {
    *table =
        (hn_table){.model = model, .path = path, .has_descriptions = parts & HN_TABLE_DESCRIPTIONS};
    reader r = {.table = table, .model = model, .error = error};
    const hunch_status status = read_table(&r, parts, progress);
    hn_arena_free(&r.scratch);
    if (status != HUNCH_OK) {
        hn_table_free(table);
    }
    return status;
}

void hn_table_free(hn_table *table) {
    free(table->cases);
    hn_arena_free(&table->arena);
    *table = (hn_table){0};
}

double hn_answer_value(const hunch_question *question, hunch_answer answer, size_t i) {
    if (question->kind == HUNCH_KIND_GRADE) {
        return question->options[__builtin_ctzll(answer.options)].level;
    }
    return (double)(answer.options >> (question->kind == HUNCH_KIND_YES_NO ? 1 : i) & 1);
}
