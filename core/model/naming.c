// What a person means by a name that they type.
#include <string.h>

#include "core/model/catalogue.h"
#include "core/sizes.h"
#include "core/text/text.h"
#include "core/text/typed.h"

enum {
    MOST_SLIPS = 2,
    LETTERS_TO_A_SLIP = 4,
};

// Whether `words` are the last of a name's, however they are spaced: "Woodpigeon" or "Blue Tit".
static bool ends_with(const char *name, const hn_words *words) {
    const hn_words own = hn_text_words(name);
    size_t left = strlen(own.text);
    for (size_t i = strlen(words->text); i-- > 0;) {
        left -= left > 0 && own.text[left - 1] == ' ' && words->text[i] != ' ';
        if (words->text[i] != ' ' && (left == 0 || own.text[--left] != words->text[i])) {
            return false;
        }
    }
    return *words->text && left > 0 && own.text[left - 1] == ' ';
}

hunch_status hn_catalogue_check_spelling(const hunch_model *model, const char *name,
                                         hunch_error *error) {
    const size_t length = strlen(name);
    const hn_words words = hn_text_words(name);
    size_t fewest = hn_least(length / LETTERS_TO_A_SLIP, MOST_SLIPS) + 1;
    const char *nearest = NULL;
    hn_entry entry;
    for (hn_entry_cursor cursor = {0};
         length && fewest && hn_catalogue_next(model, &cursor, &entry);) {
        const char *own = entry.names[HN_ENTRY_NAME];
        const size_t own_length = strlen(own);
        const bool same_end =
            own_length && (own[own_length - 1] | 0x20) == (name[length - 1] | 0x20);
        const bool near = (same_end || (*own | 0x20) == (*name | 0x20)) &&
                          own_length < length + fewest && length < own_length + fewest;
        const size_t slips = same_end && ends_with(own, &words) ? 0
                             : near                             ? hn_edit_distance(name, own)
                                                                : SIZE_MAX;
        if (slips < fewest) {
            fewest = slips;
            nearest = own;
        }
    }
    return nearest ? hn_invalid(error, "unknown label \"%s\"; did you mean \"%s\"?", name, nearest)
                   : HUNCH_OK;
}

hn_nothing hn_model_nothing(const hunch_model *model) {
    hn_nothing nothing;
    snprintf(nothing.text, sizeof nothing.text, "no %s",
             model->finder.finds ? model->finder.finds : "subject");
    return nothing;
}

bool hn_model_is_nothing(const hunch_model *model, const char *label) {
    const hn_words words = hn_text_words(label ? label : "");
    const hn_words finds = hn_text_words(model->finder.finds ? model->finder.finds : "subject");
    const char *rest = strncmp(words.text, " no ", 4) == 0      ? words.text + strlen(" no")
                       : strncmp(words.text, " not a ", 7) == 0 ? words.text + strlen(" not a")
                                                                : NULL;
    const size_t length = strlen(finds.text);
    return rest && strncmp(rest, finds.text, length) == 0 &&
           (!rest[length] || strcmp(rest + length, "s") == 0);
}

static bool find(const hunch_model *model, const char *name, hn_entry *entry, size_t *label) {
    *label = hunch_model_find_label(model, name, NULL);
    if (*label == HUNCH_NOT_FOUND) {
        return hn_catalogue_find(model, name, entry);
    }
    *entry = model->entries ? model->entries[*label]
                            : (hn_entry){.names = {model->labels[*label], "", "", ""}};
    return true;
}

hunch_status hn_model_name_label(const hunch_model *model, const char *typed, hn_entry *entry,
                                 size_t *label, hunch_error *error) {
    HN_TRY(hn_name_check(typed, "the label", error));
    if (!hn_text_is_utf8(typed)) {
        return hn_invalid(error, "the label is not UTF-8 text");
    }
    char bare[HN_LONGEST_NAME + 1]; // Without quotation marks, or a form such as "(Oregon)".
    const char *first = typed + strspn(typed, "\" ");
    snprintf(bare, sizeof bare, "%.*s", (int)strcspn(first, "\"("), first);
    if (hn_model_is_nothing(model, typed)) {
        snprintf(bare, sizeof bare, "%s", hn_model_nothing(model).text);
    }
    if (find(model, typed, entry, label) || find(model, hn_text_trim(bare), entry, label)) {
        return HUNCH_OK;
    }
    *entry = (hn_entry){.names = {typed, "", "", ""}};
    return hn_model_is_nothing(model, typed) ? HUNCH_OK
                                             : hn_catalogue_check_spelling(model, typed, error);
}
