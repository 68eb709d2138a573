// Small additions to jansson.
#ifndef HUNCH_CORE_JSON_H
#define HUNCH_CORE_JSON_H

#include <jansson.h>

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

#endif
