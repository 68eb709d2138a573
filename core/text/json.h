// Small additions to jansson.
#ifndef HUNCH_CORE_TEXT_JSON_H
#define HUNCH_CORE_TEXT_JSON_H

#include <jansson.h>
#include <math.h>

#include "core/error.h"

// As json_loadb and json_dumps, whatever locale the host program has set.
json_t *hn_json_load(const char *text, size_t length, size_t flags, json_error_t *problem);
char *hn_json_write(const json_t *json, size_t flags);

// Parses JSON that Hunch wrote, and so calls any other text damaged.
hunch_status hn_json_parse(const char *text, size_t length, json_t **json, hunch_error *error);

// A JSON string for any bytes, such as a file's name. What is not UTF-8 becomes U+FFFD.
json_t *hn_json_text(const char *text);

// A member of an object, or NULL if it is null or absent.
static inline json_t *hn_json_member(const json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

// Adds `value`, and takes it over. If that fails it releases the array and leaves NULL, so that
// building goes on and the failure is reported once.
static inline void hn_json_append(json_t **array, json_t *value) {
    if (json_array_append_new(*array, value) != 0) {
        json_decref(*array);
        *array = NULL;
    }
}

// Likewise for the members of `more`.
static inline void hn_json_merge(json_t **object, json_t *more) {
    if (json_object_update_new(*object, more) != 0) {
        json_decref(*object);
        *object = NULL;
    }
}

// A JSON number, or null for NaN and infinity, which JSON lacks.
static inline json_t *hn_json_number(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

#endif
