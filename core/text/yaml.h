// YAML as a checked tree, for the policy file and the manifest. Messages begin with "file:line: ".
//
// A scalar stays text until its reader asks for a number, so `no` can name an option and "5" can be
// a budget. Aliases and merge keys are already resolved, and no mapping holds a key twice.
#ifndef HUNCH_CORE_TEXT_YAML_H
#define HUNCH_CORE_TEXT_YAML_H

#include "core/file.h"
#include "core/text/text.h"

enum {
    HN_YAML_MAX_MIB = 8,
    HN_YAML_MAX_DEPTH = 32,
    HN_YAML_MAX_ALIASES = 8192,  // Anchors and aliases together.
    HN_YAML_MAX_VALUES = 500000, // With every alias written out.
};

typedef enum hn_yaml_kind {
    HN_YAML_NULL, // Nothing, ~ or null. It passes for an empty list or mapping.
    HN_YAML_SCALAR,
    HN_YAML_LIST,
    HN_YAML_MAP,
} hn_yaml_kind;

typedef struct hn_yaml {
    hn_yaml_kind kind;
    const char *path;
    size_t line;                 // From 1. For a mapping's value, the line of its key.
    const char *key;             // NULL unless this is a mapping's value.
    const char *text;            // A scalar's or a null's, as written. Otherwise "".
    const struct hn_yaml *items; // A list's items or a mapping's values, in the file's order.
    size_t count;
} hn_yaml;

// The tree lives in `arena`, and borrows `path`. An empty file gives a null.
hunch_status hn_yaml_read(hn_arena *arena, const char *path, const hn_yaml **root,
                          hunch_error *error);
hunch_status hn_yaml_parse(hn_arena *arena, const char *path, hn_bytes bytes, const hn_yaml **root,
                           hunch_error *error);

// Passes `status` on, and puts the node's "file:line: " before the message if it is a failure.
static inline hunch_status hn_yaml_at(const hn_yaml *node, hunch_status status,
                                      hunch_error *error) {
    if (status != HUNCH_OK) {
        hn_error_prefix(error, "%s:%zu", node->path, node->line);
    }
    return status;
}

#define hn_yaml_invalid(node, error, ...) hn_yaml_at(node, hn_invalid(error, __VA_ARGS__), error)

// A mapping's value for `key` in any letter case, or NULL. Accepts NULL and any kind of node.
const hn_yaml *hn_yaml_get(const hn_yaml *map, const char *key);

// The same, but NULL for a null too, as a key that may be left out may be.
static inline const hn_yaml *hn_yaml_optional(const hn_yaml *map, const char *key) {
    const hn_yaml *value = hn_yaml_get(map, key);
    return value && value->kind != HN_YAML_NULL ? value : NULL;
}

// All that follow succeed on a NULL node and leave the result as it was, so a default stands.

// Checks that the node is a mapping.
hunch_status hn_yaml_map(const hn_yaml *node, hunch_error *error);

// Checks that the node is a mapping with no other keys than these, or than ones that begin with
// "x-", which are a place to define anchors.
hunch_status hn_yaml_keys(const hn_yaml *node, hn_names keys, hunch_error *error);

// A lone scalar passes for a list of one.
hunch_status hn_yaml_list(const hn_yaml *node, const hn_yaml **items, size_t *count,
                          hunch_error *error);

// Text that is not empty.
hunch_status hn_yaml_text(const hn_yaml *node, const char **text, hunch_error *error);

// A list of such texts.
hunch_status hn_yaml_texts(const hn_yaml *node, hn_arena *arena, const char ***texts, size_t *count,
                           hunch_error *error);

// The index of the node's text among `names`, each of which is a `what`.
hunch_status hn_yaml_choice(const hn_yaml *node, hn_names names, const char *what, size_t *index,
                            hunch_error *error);

// A finite number.
hunch_status hn_yaml_number(const hn_yaml *node, double *value, hunch_error *error);

// A list of exactly `count` finite numbers.
hunch_status hn_yaml_numbers(const hn_yaml *node, double *values, size_t count, hunch_error *error);

// A whole number from `least` to `most`, which is at most 2^53.
hunch_status hn_yaml_whole(const hn_yaml *node, size_t least, size_t most, size_t *value,
                           hunch_error *error);

// true, yes or on; false, no or off.
hunch_status hn_yaml_bool(const hn_yaml *node, bool *value, hunch_error *error);

#endif
