#include "core/model/catalogue.h"

#include <math.h>
#include <string.h>

#include "core/text/lookup.h"
#include "core/text/text.h"

enum {
    AREA_VALUES = sizeof(hn_area) / sizeof(float),
};

bool hn_entry_goes_by(const hn_entry *entry, const char *name) {
    for (size_t i = 0; i < HN_ENTRY_NAMES; i++) {
        const char *own = entry->names[i];
        const bool may = ((*own ^ *name) & ~0x20) == 0 || (*own | *name) & 0x80; // For speed.
        if (may && *own &&
            (hn_text_compare(name, own, '_') == 0 || hn_text_compare(name, own, '-') == 0)) {
            return true;
        }
    }
    return false;
}

hunch_status hn_entry_check(const hn_entry *entry, hunch_error *error) {
    for (size_t i = 0; i < HN_ENTRY_NAMES; i++) {
        const char *name = entry->names[i];
        HN_TRY(i == HN_ENTRY_NAME || *name ? hn_name_check(name, "a name", error) : HUNCH_OK);
        if (!hn_text_is_utf8(name)) {
            return hn_invalid(error, "a name is not UTF-8 text");
        }
    }
    const hn_area a = entry->area;
    if (a.south < -90 || a.north > 90 || a.south > a.north || fabsf(a.west) > 180 ||
        fabsf(a.east) > 180) {
        return hn_invalid(error,
                          "the range of \"%s\" needs latitudes from -90 to 90, south first, "
                          "and longitudes from -180 to 180",
                          entry->names[HN_ENTRY_NAME]);
    }
    return HUNCH_OK;
}

bool hn_catalogue_next(const hunch_model *model, hn_entry_cursor *cursor, hn_entry *entry) {
    const hn_catalogue *catalogue = &model->catalogue;
    if (cursor->index >= hn_catalogue_count(model)) {
        return false;
    }
    for (size_t i = 0; i < HN_ENTRY_NAMES; i++) {
        const size_t left = catalogue->names.size - cursor->offset;
        entry->names[i] = left ? (const char *)catalogue->names.data + cursor->offset : "";
        const size_t length = strnlen(entry->names[i], left);
        if (length == left) {
            return false;
        }
        cursor->offset += length + 1;
    }
    memcpy(&entry->area, catalogue->areas.values + AREA_VALUES * cursor->index++,
           sizeof entry->area);
    return true;
}

bool hn_catalogue_find(const hunch_model *model, const char *name, hn_entry *entry) {
    for (hn_entry_cursor cursor = {0}; hn_catalogue_next(model, &cursor, entry);) {
        if (hn_entry_goes_by(entry, name)) {
            return hn_entry_check(entry, NULL) == HUNCH_OK;
        }
    }
    return false;
}

hunch_status hn_model_finish_catalogue(hunch_model *model, hunch_error *error) {
    model->entries = NULL;
    if (model->catalogue.areas.count == 0) {
        return HUNCH_OK;
    }
    hn_entry *entries = NULL;
    hn_entry_cursor cursor = {0};
    HN_TRY(HN_ALLOC(&model->arena, entries, model->label_count, error));
    for (size_t y = 0; y < model->label_count; y++) {
        if (!hn_catalogue_next(model, &cursor, &entries[y]) ||
            strcmp(entries[y].names[HN_ENTRY_NAME], model->labels[y]) != 0) {
            return hn_invalid(error, "its catalogue does not begin with its labels");
        }
        HN_TRY(hn_within("its catalogue", hn_entry_check(&entries[y], error), error));
    }
    model->entries = entries;
    return HUNCH_OK;
}

static hunch_status store(hunch_model *model, const hn_entry *entries, size_t count,
                          hunch_error *error) {
    size_t size = 0;
    for (size_t i = 0; i < count * HN_ENTRY_NAMES; i++) {
        size += strlen(entries[i / HN_ENTRY_NAMES].names[i % HN_ENTRY_NAMES]) + 1;
    }
    char *text = NULL;
    hn_area *areas = NULL;
    HN_TRY(HN_ALLOC(&model->arena, text, size, error));
    HN_TRY(HN_ALLOC(&model->arena, areas, count, error));
    model->catalogue =
        (hn_catalogue){{(unsigned char *)text, size}, {(const float *)areas, count * AREA_VALUES}};
    for (size_t i = 0; i < count; i++) {
        areas[i] = entries[i].area;
        if (i < model->label_count) {
            model->labels[i] = text;
        }
        for (size_t n = 0; n < HN_ENTRY_NAMES; n++) {
            text = stpcpy(text, entries[i].names[n]) + 1;
        }
    }
    return hn_model_finish_catalogue(model, error);
}

static hunch_status arrange(hunch_model *model, const hn_entry *entries, size_t count,
                            hn_arena *scratch, hunch_error *error) {
    const char **names = NULL;
    const char **owners = NULL; // The label that has each entry.
    hn_entry *arranged = NULL;
    hn_lookup lookup;
    HN_TRY(HN_ALLOC(scratch, names, count * HN_ENTRY_NAMES, error));
    HN_TRY(HN_ALLOC(scratch, owners, count, error));
    HN_TRY(HN_ALLOC(scratch, arranged, model->label_count + count, error));
    for (size_t i = 0; i < count; i++) {
        memcpy((void *)(names + i * HN_ENTRY_NAMES), (const void *)entries[i].names,
               sizeof entries->names);
    }
    HN_TRY(hn_lookup_create(scratch, names, count * HN_ENTRY_NAMES, &lookup, error));
    size_t placed = 0;
    for (; placed < model->label_count; placed++) {
        const char *label = model->labels[placed];
        const size_t i = hn_lookup_find(&lookup, label) / HN_ENTRY_NAMES;
        if (i < count && owners[i]) {
            return hn_invalid(error, "the labels \"%s\" and \"%s\" are both \"%s\"", owners[i],
                              label, entries[i].names[HN_ENTRY_NAME]);
        }
        arranged[placed] = i < count ? entries[i] : (hn_entry){.names = {label, "", "", ""}};
        if (i < count) {
            owners[i] = label;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!owners[i]) {
            arranged[placed++] = entries[i];
        }
    }
    return store(model, arranged, placed, error);
}

hunch_status hn_catalogue_set(hunch_model *model, const hn_entry *entries, size_t count,
                              hunch_error *error) {
    hn_arena scratch = {0};
    const hunch_status status = arrange(model, entries, count, &scratch, error);
    hn_arena_free(&scratch);
    return status;
}

const char *hunch_model_scientific_name(const hunch_model *model, size_t label) {
    return hn_entry_name(hn_label_entry(model, label), HN_ENTRY_SCIENTIFIC);
}

const char *hunch_model_code(const hunch_model *model, size_t label) {
    return hn_entry_name(hn_label_entry(model, label), HN_ENTRY_CODE);
}

size_t hunch_model_find_label(const hunch_model *model, const char *label, hunch_error *error) {
    const hn_names labels = HN_NAMES(model->labels, model->label_count);
    const size_t found = hn_names_find(labels, label, "label", NULL);
    for (size_t y = 0; found == HUNCH_NOT_FOUND && model->entries && y < labels.count; y++) {
        if (hn_entry_goes_by(&model->entries[y], label)) {
            return y;
        }
    }
    return found == HUNCH_NOT_FOUND && error ? hn_names_find(labels, label, "label", error) : found;
}
