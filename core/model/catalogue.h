// A model's catalogue: all that a label could be, such as every species of bird. It gives the
// labels their other names and their ranges, and has those of labels that have yet to be taught.
//
// Its text has four strings for each entry, each ended by a zero byte. The first entries are the
// labels', in their order.
#ifndef HUNCH_CORE_MODEL_CATALOGUE_H
#define HUNCH_CORE_MODEL_CATALOGUE_H

#include "core/model/model.h"

enum {
    HN_ENTRY_NAME,
    HN_ENTRY_SCIENTIFIC,
    HN_ENTRY_CODE,
    HN_ENTRY_FORMER,
    HN_ENTRY_NAMES,
    HN_MAX_ENTRIES = 1000000,
};

// In degrees. It runs east from `west`, across the date line if need be. All zero means anywhere.
typedef struct hn_area {
    float south, north, west, east;
} hn_area;

typedef struct hn_entry {
    const char *names[HN_ENTRY_NAMES]; // "" for one that it lacks.
    hn_area area;
} hn_entry;

// One of its names, or NULL if it has none. Accepts a NULL entry.
static inline const char *hn_entry_name(const hn_entry *entry, size_t which) {
    return entry && entry->names[which] && *entry->names[which] ? entry->names[which] : NULL;
}

// NULL if the model has no catalogue or no such label.
static inline const hn_entry *hn_label_entry(const hunch_model *model, size_t label) {
    return model->entries && label < model->label_count ? &model->entries[label] : NULL;
}

// Whether `name` is one of the entry's, with underscores or hyphens for spaces if need be.
bool hn_entry_goes_by(const hn_entry *entry, const char *name);

hunch_status hn_entry_check(const hn_entry *entry, hunch_error *error);

static inline size_t hn_catalogue_count(const hunch_model *model) {
    return model->catalogue.areas.count * sizeof(float) / sizeof(hn_area);
}

// Starts zeroed.
typedef struct hn_entry_cursor {
    size_t index, offset;
} hn_entry_cursor;

// Gives the next entry, which is unchecked unless it is a label's, or false after the last.
bool hn_catalogue_next(const hunch_model *model, hn_entry_cursor *cursor, hn_entry *entry);

// The sound entry that goes by `name`, whether or not it is a label.
bool hn_catalogue_find(const hunch_model *model, const char *name, hn_entry *entry);

// Fails if `name`, which is no entry's, is a slip of the fingers from one that is, or only its
// last words.
hunch_status hn_catalogue_check_spelling(const hunch_model *model, const char *name,
                                         hunch_error *error);

// What someone means by a name: a label, or else with HUNCH_NOT_FOUND an entry that is none yet, or
// else just that name, which the entry then borrows. It fails for text that could be no label, or
// is misspelt.
hunch_status hn_model_name_label(const hunch_model *model, const char *typed, hn_entry *entry,
                                 size_t *label, hunch_error *error);

// What people call a box that holds no subject, such as "no bird". It can be taught as a label.
typedef struct hn_nothing {
    char text[HN_LONGEST_NAME + 1];
} hn_nothing;

hn_nothing hn_model_nothing(const hunch_model *model);

// Accepts NULL.
bool hn_model_is_nothing(const hunch_model *model, const char *label);

// Checks the labels' entries, and lists them.
hunch_status hn_model_finish_catalogue(hunch_model *model, hunch_error *error);

// Makes these the model's catalogue, and gives each label that goes by an entry's name that entry.
// The label then has the entry's first name.
hunch_status hn_catalogue_set(hunch_model *model, const hn_entry *entries, size_t count,
                              hunch_error *error);

#endif
