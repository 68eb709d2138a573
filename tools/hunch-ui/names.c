#include "tools/hunch-ui/names.h"

#include <string.h>

#include "core/model/catalogue.h"
#include "core/text/text.h"

enum {
    MOST_NAMES = 12,
};

static bool holds_each_word(const hn_entry *entry, const char *words) {
    for (size_t length = 0; *words; words += length) {
        hn_words word;
        length = 1 + strcspn(words + 1, " ");
        snprintf(word.text, sizeof word.text, "%.*s", (int)length, words);
        bool found = false;
        for (size_t i = 0; !found && i < HN_ENTRY_NAMES; i++) {
            found = strstr(hn_text_words(entry->names[i]).text, word.text);
        }
        if (!found) {
            return false;
        }
    }
    return true;
}

static json_t *describe(const hn_entry *entry, bool known) {
    return json_pack("{ss ss? sb}", "label", entry->names[HN_ENTRY_NAME], "scientific_name",
                     hn_entry_name(entry, HN_ENTRY_SCIENTIFIC), "known", known);
}

json_t *ui_find_names(const hunch_model *model, const char *typed) {
    json_t *list = json_array();
    const hn_words words = hn_text_words(typed);
    hn_entry entry;
    hn_entry_cursor cursor = {0};
    for (size_t i = 0; list && json_array_size(list) < MOST_NAMES; i++) {
        if (!model->entries && i < model->label_count) {
            entry = (hn_entry){.names = {model->labels[i], "", "", ""}};
        } else if (!hn_catalogue_next(model, &cursor, &entry)) {
            break;
        }
        if (holds_each_word(&entry, words.text) && hn_entry_check(&entry, NULL) == HUNCH_OK) {
            hn_json_append(&list, describe(&entry, i < model->label_count));
        }
    }
    return list;
}
