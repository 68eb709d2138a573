// Typed values from a YAML tree.
#include <math.h>
#include <string.h>

#include "core/text/yaml.h"
#include "hunch/model.h"

static const char *const truth_names[] = {"false", "true", "no", "yes", "off", "on"};

// "budget must be a number, not "five""
static hunch_status expected(const hn_yaml *node, const char *what, hunch_error *error) {
    char found[128];
    if (node->kind == HN_YAML_LIST) {
        snprintf(found, sizeof found, "a list of %zu", node->count);
    } else if (node->kind == HN_YAML_MAP) {
        snprintf(found, sizeof found, "a mapping");
    } else {
        snprintf(found, sizeof found, *node->text ? "\"%.100s\"" : "empty%s", node->text);
    }
    return hn_yaml_invalid(node, error, "%s must be %s, not %s", node->key ? node->key : "this",
                           what, found);
}

const hn_yaml *hn_yaml_get(const hn_yaml *map, const char *key) {
    for (size_t i = 0; map && map->kind == HN_YAML_MAP && i < map->count; i++) {
        if (hn_text_matches(map->items[i].key, key)) {
            return &map->items[i];
        }
    }
    return NULL;
}

hunch_status hn_yaml_map(const hn_yaml *node, hunch_error *error) {
    if (!node || node->kind == HN_YAML_MAP || node->kind == HN_YAML_NULL) {
        return HUNCH_OK;
    }
    return expected(node, "\"key: value\" pairs, with a space after each colon", error);
}

hunch_status hn_yaml_keys(const hn_yaml *node, hn_names keys, hunch_error *error) {
    HN_TRY(hn_yaml_map(node, error));
    for (size_t i = 0; node && i < node->count; i++) {
        const hn_yaml *value = &node->items[i];
        if (strncmp(value->key, "x-", 2) == 0) {
            continue;
        }
        if (hn_names_find(keys, value->key, "key", error) == HUNCH_NOT_FOUND) {
            return hn_yaml_at(value, HUNCH_ERROR_INVALID, error);
        }
        const hn_yaml *first = hn_yaml_get(node, value->key);
        if (first && first != value) {
            return hn_yaml_invalid(value, error, "\"%s\" is already set on line %zu", value->key,
                                   first->line);
        }
    }
    return HUNCH_OK;
}

hunch_status hn_yaml_list(const hn_yaml *node, const hn_yaml **items, size_t *count,
                          hunch_error *error) {
    if (!node) {
        return HUNCH_OK;
    }
    if (node->kind == HN_YAML_MAP) {
        return expected(node, "a list", error);
    }
    *items = node->kind == HN_YAML_SCALAR ? node : node->items;
    *count = node->kind == HN_YAML_SCALAR ? 1 : node->count;
    return HUNCH_OK;
}

hunch_status hn_yaml_text(const hn_yaml *node, const char **text, hunch_error *error) {
    if (!node) {
        return HUNCH_OK;
    }
    if (!*node->text) {
        return expected(node, "text", error);
    }
    *text = node->text;
    return HUNCH_OK;
}

hunch_status hn_yaml_texts(const hn_yaml *node, hn_arena *arena, const char ***texts, size_t *count,
                           hunch_error *error) {
    const hn_yaml *items = NULL;
    HN_TRY(hn_yaml_list(node, &items, count, error));
    HN_TRY(HN_ALLOC(arena, *texts, *count, error));
    for (size_t i = 0; node && i < *count; i++) {
        HN_TRY(hn_yaml_text(&items[i], &(*texts)[i], error));
    }
    return HUNCH_OK;
}

hunch_status hn_yaml_choice(const hn_yaml *node, hn_names names, const char *what, size_t *index,
                            hunch_error *error) {
    if (!node) {
        return HUNCH_OK;
    }
    const char *text = NULL;
    HN_TRY(hn_yaml_text(node, &text, error));
    const size_t found = hn_names_find(names, text, what, error);
    if (found == HUNCH_NOT_FOUND) {
        return hn_yaml_at(node, HUNCH_ERROR_INVALID, error);
    }
    *index = found;
    return HUNCH_OK;
}

hunch_status hn_yaml_number(const hn_yaml *node, double *value, hunch_error *error) {
    if (node && !hn_parse_number(node->text, value)) {
        const bool comma = strchr(node->text, ',') != NULL;
        return expected(node, comma ? "a number with a decimal point" : "a number", error);
    }
    return HUNCH_OK;
}

hunch_status hn_yaml_numbers(const hn_yaml *node, double *values, size_t count,
                             hunch_error *error) {
    if (node && (node->kind != HN_YAML_LIST || node->count != count)) {
        char what[64];
        snprintf(what, sizeof what, "a list of %zu numbers", count);
        return expected(node, what, error);
    }
    for (size_t i = 0; node && i < count; i++) {
        hn_yaml item = node->items[i];
        item.key = node->key;
        HN_TRY(hn_yaml_number(&item, &values[i], error));
    }
    return HUNCH_OK;
}

hunch_status hn_yaml_whole(const hn_yaml *node, size_t least, size_t most, size_t *value,
                           hunch_error *error) {
    if (!node) {
        return HUNCH_OK;
    }
    double number = 0;
    if (!hn_parse_number(node->text, &number) || number != floor(number) ||
        number < (double)least || number > (double)most) {
        char what[96];
        snprintf(what, sizeof what, "a whole number from %zu to %zu", least, most);
        return expected(node, what, error);
    }
    *value = (size_t)number;
    return HUNCH_OK;
}

hunch_status hn_yaml_bool(const hn_yaml *node, bool *value, hunch_error *error) {
    if (!node) {
        return HUNCH_OK;
    }
    const size_t found =
        hn_names_find(HN_NAMES(truth_names, HN_COUNT(truth_names)), node->text, "", NULL);
    if (found == HUNCH_NOT_FOUND) {
        return expected(node, "true or false", error);
    }
    *value = found % 2 == 1;
    return HUNCH_OK;
}
