#include "quant/catalogue.h"

#include "core/model/catalogue.h"
#include "core/text/sheet.h"

static const char *const columns[] = {"name",  "scientific_name", "code", "former_name",
                                      "south", "north",           "west", "east"};

typedef struct reader {
    hn_entry *entries;
    size_t count;
    hn_arena arena;
} reader;

static hunch_status add_entry(void *context, char **cells, size_t line, hunch_error *error) {
    (void)line;
    reader *r = context;
    hn_entry *entry = &r->entries[r->count++];
    for (size_t i = 0; i < HN_ENTRY_NAMES; i++) {
        entry->names[i] =
            hn_arena_printf(&r->arena, "%s", i && hn_cell_is_missing(cells[i]) ? "" : cells[i]);
        HN_TRY(entry->names[i] ? HUNCH_OK : hn_out_of_memory(error));
    }
    double sides[4] = {0};
    HN_TRY(hn_sheet_numbers(cells + HN_ENTRY_NAMES, columns + HN_ENTRY_NAMES, HN_COUNT(sides),
                            sides, error));
    entry->area = (hn_area){(float)sides[0], (float)sides[1], (float)sides[2], (float)sides[3]};
    return hn_entry_check(entry, error);
}

static hunch_status read_all(const char *path, reader *r, hunch_model *model, hunch_error *error) {
    HN_TRY(HN_ALLOC(&r->arena, r->entries, HN_MAX_ENTRIES, error));
    HN_TRY(hn_sheet_read(
        (hn_sheet){path, columns, HN_COUNT(columns), 1, HN_MAX_ENTRIES, add_entry, r}, error));
    const hn_names names = HN_FIELD_NAMES(r->entries, r->count, names[HN_ENTRY_NAME]);
    HN_TRY(hn_within(path, hn_names_check_unique(names, "the name", error), error));
    return hn_within(path, hn_catalogue_set(model, r->entries, r->count, error), error);
}

hunch_status hn_catalogue_read(const char *path, hunch_model *model, hunch_error *error) {
    reader r = {0};
    const hunch_status status = read_all(path, &r, model, error);
    hn_arena_free(&r.arena);
    return status;
}
