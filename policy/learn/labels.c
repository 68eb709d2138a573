// The labels that a lesson's examples name.
#include <string.h>

#include "core/model/catalogue.h"
#include "core/text/text.h"
#include "policy/learn/lesson.h"

static hunch_status find_or_add(hn_lesson *lesson, const char *typed, size_t *label,
                                hunch_error *error) {
    hunch_model *taught = &lesson->taught;
    const size_t old = lesson->model->label_count;
    hn_entry entry;
    HN_TRY(hn_model_name_label(lesson->model, typed, &entry, label, error));
    if (*label != HUNCH_NOT_FOUND) {
        return HUNCH_OK;
    }
    const char *name = entry.names[HN_ENTRY_NAME];
    for (*label = old; *label < taught->label_count; ++*label) {
        if (hn_text_compare(name, taught->labels[*label], '_') == 0) {
            return HUNCH_OK;
        }
    }
    taught->labels[taught->label_count++] = name;
    return hn_clouds_suit(taught) && taught->label_count <= HN_MAX_LABELS
               ? HUNCH_OK
               : hn_fail(error, HUNCH_ERROR_LIMIT, "past the limit of %zu labels for this model",
                         taught->label_count - 1);
}

// A new label takes its entry from further down the catalogue.
static hunch_status reorder_catalogue(hunch_model *taught, hunch_error *error) {
    hn_entry *entries = NULL;
    size_t count = 0;
    HN_TRY(HN_ALLOC(&taught->arena, entries, hn_catalogue_count(taught) + 1, error));
    for (hn_entry_cursor cursor = {0}; hn_catalogue_next(taught, &cursor, &entries[count]);) {
        count++;
    }
    return hn_catalogue_set(taught, entries, count, error);
}

hunch_status hn_lesson_name(hn_lesson *lesson, hunch_error *error) {
    const hunch_model *model = lesson->model;
    hunch_model *taught = &lesson->taught;
    HN_TRY(HN_ALLOC(&taught->arena, taught->labels, model->label_count + lesson->count, error));
    HN_TRY(HN_ALLOC(&taught->arena, lesson->specimens, lesson->count, error));
    memcpy((void *)taught->labels, (const void *)model->labels,
           model->label_count * sizeof *model->labels);
    for (size_t i = 0; i < lesson->count; i++) {
        const hunch_example *example = &lesson->examples[i];
        hn_specimen *specimen = &lesson->specimens[i];
        specimen->outputs = example->outputs.values;
        if (i > 0 && example->label && example[-1].label &&
            strcmp(example->label, example[-1].label) == 0) {
            specimen->label = specimen[-1].label;
        } else {
            HN_TRY(find_or_add(lesson, example->label, &specimen->label, error));
        }
    }
    return model->entries && taught->label_count > model->label_count
               ? reorder_catalogue(taught, error)
               : HUNCH_OK;
}
