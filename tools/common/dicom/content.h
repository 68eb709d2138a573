// The items of a Structured Report's tree. Each takes over the JSON that it is given, and passes a
// failed allocation on as NULL.
#ifndef HUNCH_TOOLS_COMMON_DICOM_CONTENT_H
#define HUNCH_TOOLS_COMMON_DICOM_CONTENT_H

#include "core/text/json.h"

// How an item bears on its parent.
#define HN_CONTAINS "CONTAINS"
#define HN_CONTEXT "HAS OBS CONTEXT"
#define HN_MODIFIES "HAS CONCEPT MOD"

// For the names that a model's maker chose, and for Hunch's own words.
#define HN_LOCAL_SCHEME "99HUNCH"

typedef struct hn_code {
    const char *value, *scheme, *meaning;
} hn_code;

static inline hn_code hn_local_code(const char *value, const char *meaning) {
    return (hn_code){value, HN_LOCAL_SCHEME, meaning};
}

json_t *hn_item_code(const char *relation, hn_code name, hn_code value);
json_t *hn_item_text(const char *relation, hn_code name, const char *text);
json_t *hn_item_uid(hn_code name, const char *uid);
json_t *hn_item_person(hn_code name, const char *person);
json_t *hn_item_number(hn_code name, double value, hn_code unit);
json_t *hn_item_image(hn_code name, json_t *reference);

// With no relation it is the root.
json_t *hn_item_container(const char *relation, hn_code name, json_t *items);

#endif
