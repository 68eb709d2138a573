// A list of species as eBird shows or exports it: a species to a line, among numbers, dates, places
// and headings.
#include <fnmatch.h>
#include <string.h>

#include "core/model/catalogue.h"
#include "core/text/lookup.h"
#include "core/text/typed.h"
#include "policy/file/sections.h"

enum {
    MOST_LINES = 20000,
    SHORTEST_SLIP = 5,
    MOST_CELLS = 1000,  // Of a line.
    LONGEST_CELL = 200, // Bytes. The rest is no part of a name.
};

typedef struct checklist {
    const hunch_model *model;
    hn_lookup names; // HN_ENTRY_NAMES for each label.
    double *weights;
} checklist;

static bool is_no_one_species(const char *name) {
    return strchr(name, '/') || strstr(name, " x ") || fnmatch("* sp.*", name, 0) == 0;
}

bool hn_checklist_allows(const hunch_model *model, const char *name) {
    return model->entries &&
           (is_no_one_species(name) || hn_catalogue_find(model, name, &(hn_entry){0}));
}

static bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

// Drops a bullet, a number or a count before the name, and from a bracket, colon or number on.
static char *bare(char *cell) {
    while (*cell && (!is_letter(*cell) || (*cell == 'X' && !is_letter(cell[1]))) &&
           (unsigned char)*cell != 0xc3) { // That begins an accented letter.
        cell++;
    }
    cell[strcspn(cell, "(:\"0123456789")] = '\0';
    cell = hn_text_trim(cell);
    for (char *last; (last = strrchr(cell, ' ')) && !last[2] && strchr("xX-", last[1]);) {
        *last = '\0';
    }
    return cell;
}

// The label that a cell names, perhaps with its scientific name after it.
static size_t find_label(const checklist *c, char *name) {
    size_t found = hn_lookup_find(&c->names, name);
    for (char *space = name; found == HUNCH_NOT_FOUND && (space = strchr(space + 1, ' '));) {
        *space = '\0';
        const size_t first = hn_lookup_find(&c->names, name);
        *space = ' ';
        const char *other = first == HUNCH_NOT_FOUND
                                ? NULL
                                : hunch_model_scientific_name(c->model, first / HN_ENTRY_NAMES);
        found = other && strstr(space, other) ? first : HUNCH_NOT_FOUND;
    }
    return found == HUNCH_NOT_FOUND ? found : found / HN_ENTRY_NAMES;
}

// A slip counts only where the line names no bird, and in a single word only if that is all it has.
static hunch_status read_line(const checklist *c, const char *line, hunch_error *error) {
    char first[LONGEST_CELL] = "";
    size_t cells = 0;
    bool named = false;
    for (size_t i = 0, length = 0; i == 0 || (i < MOST_CELLS && line[-1] && line[-1] != '\n');
         i++, line += length + 1) {
        char cell[LONGEST_CELL];
        length = strcspn(line, "\t,;\n");
        snprintf(cell, sizeof cell, "%.*s", (int)length, line);
        char *name = bare(cell);
        const size_t label = *name ? find_label(c, name) : HUNCH_NOT_FOUND;
        if (label != HUNCH_NOT_FOUND) {
            c->weights[label] = 1;
            named = true;
        }
        if (*name && cells++ == 0) {
            snprintf(first, sizeof first, "%s", name);
        }
    }
    const bool telling = strchr(first, ' ') || (cells == 1 && strlen(first) >= SHORTEST_SLIP);
    return named || !telling || hn_checklist_allows(c->model, first)
               ? HUNCH_OK
               : hn_catalogue_check_spelling(c->model, first, error);
}

static hunch_status read_lines(const hn_yaml *node, checklist *c, hn_arena *scratch,
                               hunch_error *error) {
    const size_t count = c->model->label_count * HN_ENTRY_NAMES;
    const char **names = NULL;
    HN_TRY(HN_ALLOC(scratch, names, count, error));
    for (size_t i = 0; i < count; i++) {
        names[i] = c->model->entries[i / HN_ENTRY_NAMES].names[i % HN_ENTRY_NAMES];
    }
    HN_TRY(hn_lookup_create(scratch, names, count, &c->names, error));
    size_t lines = 0;
    for (const char *at = node->text; (at = strchr(at, '\n')); at++) {
        if (++lines > MOST_LINES) {
            return hn_yaml_invalid(node, error, "labels: past the limit of %d lines", MOST_LINES);
        }
    }
    hn_yaml place = *node;
    for (const char *at = node->text; *at; at += *at == '\n') {
        place.line++;
        HN_TRY(hn_yaml_at(&place, read_line(c, at, error), error));
        at += strcspn(at, "\n");
    }
    return HUNCH_OK;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the checklist writes to them.
hunch_status hn_checklist_read(const hn_yaml *node, const hunch_model *model, double *weights,
                               hunch_error *error) {
    hn_arena scratch = {0};
    checklist c = {.model = model, .weights = weights};
    const hunch_status status = read_lines(node, &c, &scratch, error);
    hn_arena_free(&scratch);
    return status;
}
