// From libyaml's events to a tree.
#include "core/text/yaml.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

typedef struct anchor {
    const struct anchor *older;
    const char *name;
    hn_yaml node;
    size_t values; // How many an alias of it stands for.
} anchor;

typedef struct reader {
    yaml_parser_t parser;
    yaml_event_t event; // The latest.
    hn_arena *arena;
    const char *path;
    hn_bytes bytes;
    const anchor *anchors;
    size_t aliases, values;
    hunch_error *error;
} reader;

// A collection's items while it is read.
typedef struct growing {
    hn_yaml *items;
    size_t count, capacity;
} growing;

static hunch_status read_node(reader *r, size_t depth, hn_yaml *node);

static hunch_status syntax_error(const reader *r) {
    const yaml_parser_t *parser = &r->parser;
    hn_yaml place = {.path = r->path, .line = parser->problem_mark.line + 1};
    if (parser->error == YAML_MEMORY_ERROR) {
        return hn_out_of_memory(r->error);
    }
    if (parser->error == YAML_READER_ERROR) {
        place.line = 1;
        for (size_t i = 0; i < parser->problem_offset && i < r->bytes.size; i++) {
            place.line += r->bytes.data[i] == '\n';
        }
        return hn_yaml_invalid(&place, r->error, "not UTF-8 text: %s", parser->problem);
    }
    if (parser->buffer.pointer < parser->buffer.last && *parser->buffer.pointer == '\t') {
        return hn_yaml_invalid(&place, r->error, "found a tab; YAML is indented with spaces");
    }
    if (parser->context && parser->context_mark.line != parser->problem_mark.line) {
        return hn_yaml_invalid(&place, r->error, "%s (%s that begins on line %zu)", parser->problem,
                               parser->context, parser->context_mark.line + 1);
    }
    return hn_yaml_invalid(&place, r->error, "%s", parser->problem);
}

static hunch_status advance(reader *r) {
    yaml_event_delete(&r->event);
    return yaml_parser_parse(&r->parser, &r->event) ? HUNCH_OK : syntax_error(r);
}

static hunch_status within_limit(const reader *r, const hn_yaml *node, size_t count, size_t limit,
                                 const char *what) {
    if (count <= limit) {
        return HUNCH_OK;
    }
    return hn_yaml_at(node,
                      hn_fail(r->error, HUNCH_ERROR_LIMIT, "past the limit of %zu %s", limit, what),
                      r->error);
}

static hunch_status count_values(reader *r, const hn_yaml *node, size_t values) {
    r->values += values;
    return within_limit(r, node, r->values, HN_YAML_MAX_VALUES, "values");
}

static hunch_status count_alias(reader *r, const hn_yaml *node) {
    return within_limit(r, node, ++r->aliases, HN_YAML_MAX_ALIASES, "anchors and aliases");
}

static hunch_status copy_text(const reader *r, const yaml_char_t *text, const char **copy) {
    *copy = hn_arena_printf(r->arena, "%s", (const char *)text);
    return *copy ? HUNCH_OK : hn_out_of_memory(r->error);
}

static hunch_status append(const reader *r, growing *list, hn_yaml item) {
    if (list->count == list->capacity) {
        hn_yaml *grown = NULL;
        list->capacity = list->capacity ? 2 * list->capacity : 2;
        HN_TRY(HN_ALLOC(r->arena, grown, list->capacity, r->error));
        for (size_t i = 0; i < list->count; i++) {
            grown[i] = list->items[i];
        }
        list->items = grown;
    }
    list->items[list->count++] = item;
    return HUNCH_OK;
}

static hunch_status read_scalar(const reader *r, hn_yaml *node) {
    HN_TRY(copy_text(r, r->event.data.scalar.value, &node->text));
    if (strlen(node->text) != r->event.data.scalar.length) {
        return hn_yaml_invalid(node, r->error, "the text holds a zero byte");
    }
    const bool null = !*node->text || !strcmp(node->text, "~") || !strcmp(node->text, "null");
    const bool plain = r->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    node->kind = plain && null ? HN_YAML_NULL : HN_YAML_SCALAR;
    return HUNCH_OK;
}

static hunch_status read_alias(reader *r, hn_yaml *node) {
    const char *name = (const char *)r->event.data.alias.anchor;
    HN_TRY(count_alias(r, node));
    for (const anchor *known = r->anchors; known; known = known->older) {
        if (strcmp(known->name, name) == 0) {
            const size_t line = node->line;
            *node = known->node;
            node->line = line;
            return count_values(r, node, known->values);
        }
    }
    return hn_yaml_invalid(node, r->error, "*%s refers to no anchor above it", name);
}

// NOLINTBEGIN(misc-no-recursion): HN_YAML_MAX_DEPTH bounds it.

static hunch_status read_list(reader *r, size_t depth, hn_yaml *node) {
    growing list = {0};
    HN_TRY(advance(r));
    while (r->event.type != YAML_SEQUENCE_END_EVENT) {
        hn_yaml item;
        HN_TRY(read_node(r, depth + 1, &item));
        HN_TRY(append(r, &list, item));
        HN_TRY(advance(r));
    }
    node->kind = HN_YAML_LIST;
    node->items = list.items;
    node->count = list.count;
    return HUNCH_OK;
}

static hunch_status read_pair(reader *r, size_t depth, hn_yaml *value) {
    hn_yaml key;
    HN_TRY(read_node(r, depth + 1, &key));
    if (key.kind == HN_YAML_LIST || key.kind == HN_YAML_MAP) {
        return hn_yaml_invalid(&key, r->error, "a key must be a name, not a list or a mapping");
    }
    HN_TRY(advance(r));
    HN_TRY(read_node(r, depth + 1, value));
    value->key = key.text;
    value->line = key.line;
    return HUNCH_OK;
}

// Appends the pairs of the mapping, or of each of the mappings, that `<<` names.
static hunch_status append_merged(const reader *r, const hn_yaml *merge, growing *pairs) {
    const bool several = merge->kind == HN_YAML_LIST;
    const hn_yaml *maps = several ? merge->items : merge;
    for (size_t m = 0; m < (several ? merge->count : 1); m++) {
        if (maps[m].kind != HN_YAML_MAP) {
            return hn_yaml_invalid(merge, r->error, "<< takes a mapping or a list of mappings");
        }
        for (size_t i = 0; i < maps[m].count; i++) {
            HN_TRY(append(r, pairs, maps[m].items[i]));
        }
    }
    return HUNCH_OK;
}

static int compare_pairs(const void *a, const void *b) {
    const hn_yaml *first = *(hn_yaml *const *)a;
    const hn_yaml *second = *(hn_yaml *const *)b;
    const int order = strcmp(first->key, second->key);
    return order ? order : (first > second) - (first < second);
}

// Keeps the first pair with each key, and drops `<<`. The first `own` pairs were written in the
// mapping itself, where a repeat is an error.
static hunch_status drop_repeats(const reader *r, growing *pairs, size_t own) {
    hn_yaml **sorted = NULL;
    HN_TRY(HN_ALLOC(r->arena, sorted, pairs->count, r->error));
    for (size_t i = 0; i < pairs->count; i++) {
        sorted[i] = &pairs->items[i];
    }
    qsort(sorted, pairs->count, sizeof(hn_yaml *), compare_pairs);
    for (size_t i = 1, first = 0; i < pairs->count; i++) {
        if (strcmp(sorted[i]->key, sorted[first]->key) != 0) {
            first = i;
        } else if (sorted[i] < pairs->items + own) {
            return hn_yaml_invalid(sorted[i], r->error, "\"%s\" is already set on line %zu",
                                   sorted[i]->key, sorted[first]->line);
        } else {
            sorted[i]->key = NULL;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        if (pairs->items[i].key && strcmp(pairs->items[i].key, "<<") != 0) {
            pairs->items[kept++] = pairs->items[i];
        }
    }
    pairs->count = kept;
    return HUNCH_OK;
}

static hunch_status read_map(reader *r, size_t depth, hn_yaml *node) {
    growing pairs = {0};
    HN_TRY(advance(r));
    while (r->event.type != YAML_MAPPING_END_EVENT) {
        hn_yaml value;
        HN_TRY(read_pair(r, depth, &value));
        HN_TRY(append(r, &pairs, value));
        HN_TRY(advance(r));
    }
    const size_t own = pairs.count;
    for (size_t i = 0; i < own; i++) {
        const hn_yaml value = pairs.items[i];
        if (strcmp(value.key, "<<") == 0) {
            HN_TRY(append_merged(r, &value, &pairs));
        }
    }
    HN_TRY(drop_repeats(r, &pairs, own));
    node->kind = HN_YAML_MAP;
    node->items = pairs.items;
    node->count = pairs.count;
    return HUNCH_OK;
}

// Reads the node that the latest event begins, up to the event that ends it.
static hunch_status read_node(reader *r, size_t depth, hn_yaml *node) {
    const yaml_event_type_t type = r->event.type;
    *node = (hn_yaml){.path = r->path, .line = r->event.start_mark.line + 1, .text = ""};
    HN_TRY(within_limit(r, node, depth, HN_YAML_MAX_DEPTH, "levels of nesting"));
    if (type == YAML_ALIAS_EVENT) {
        return read_alias(r, node);
    }
    const yaml_char_t *name = type == YAML_SCALAR_EVENT ? r->event.data.scalar.anchor
                              : type == YAML_SEQUENCE_START_EVENT
                                  ? r->event.data.sequence_start.anchor
                                  : r->event.data.mapping_start.anchor;
    anchor *added = NULL;
    if (name) {
        HN_TRY(count_alias(r, node));
        HN_TRY(HN_ALLOC(r->arena, added, 1, r->error));
        HN_TRY(copy_text(r, name, &added->name));
    }
    const size_t before = r->values;
    HN_TRY(count_values(r, node, 1));
    HN_TRY(type == YAML_SCALAR_EVENT           ? read_scalar(r, node)
           : type == YAML_SEQUENCE_START_EVENT ? read_list(r, depth, node)
                                               : read_map(r, depth, node));
    if (added) { // Only now, so that no node can hold itself.
        *added = (anchor){r->anchors, added->name, *node, r->values - before};
        r->anchors = added;
    }
    return HUNCH_OK;
}

// NOLINTEND(misc-no-recursion)

// Empty documents, such as a closing "---" makes, do not count.
static hunch_status read_stream(reader *r, hn_yaml *root) {
    *root = (hn_yaml){.path = r->path, .line = 1, .text = ""};
    do {
        HN_TRY(advance(r));
        if (r->event.type != YAML_DOCUMENT_START_EVENT) {
            continue;
        }
        hn_yaml document;
        HN_TRY(advance(r));
        HN_TRY(read_node(r, 0, &document));
        if (document.kind != HN_YAML_NULL && root->kind != HN_YAML_NULL) {
            return hn_yaml_invalid(&document, r->error, "a second YAML document; expected one");
        }
        if (document.kind != HN_YAML_NULL) {
            *root = document;
        }
    } while (r->event.type != YAML_STREAM_END_EVENT);
    return HUNCH_OK;
}

// Text pasted from a web page or a word processor is often laid out with no-break spaces, which
// YAML takes for letters. UTF-16, with its zero bytes, is left as it is.
static hunch_status copy_with_plain_spaces(reader *r, hn_bytes bytes) {
    const bool utf8 = bytes.size > 0 && !memchr(bytes.data, 0, bytes.size);
    HN_TRY(HN_ALLOC(r->arena, r->bytes.data, bytes.size + 1, r->error));
    for (size_t i = 0; i < bytes.size; i++) {
        const bool no_break = utf8 && i + 1 < bytes.size && !memcmp(bytes.data + i, "\xc2\xa0", 2);
        r->bytes.data[r->bytes.size++] = no_break ? ' ' : bytes.data[i];
        i += no_break;
    }
    return HUNCH_OK;
}

hunch_status hn_yaml_parse(hn_arena *arena, const char *path, hn_bytes bytes, const hn_yaml **root,
                           hunch_error *error) {
    reader r = {.arena = arena, .path = path, .error = error};
    hn_yaml *node = NULL;
    HN_TRY(HN_ALLOC(arena, node, 1, error));
    HN_TRY(copy_with_plain_spaces(&r, bytes));
    if (!yaml_parser_initialize(&r.parser)) {
        return hn_out_of_memory(error);
    }
    yaml_parser_set_input_string(&r.parser, r.bytes.data, r.bytes.size);
    const hunch_status status = read_stream(&r, node);
    yaml_event_delete(&r.event);
    yaml_parser_delete(&r.parser);
    *root = node;
    return status;
}

hunch_status hn_yaml_read(hn_arena *arena, const char *path, const hn_yaml **root,
                          hunch_error *error) {
    hn_bytes bytes;
    HN_TRY(hn_file_read(path, HN_YAML_MAX_MIB * HN_MIB, &bytes, error));
    const hunch_status status = hn_yaml_parse(arena, path, bytes, root, error);
    free(bytes.data);
    return status;
}
