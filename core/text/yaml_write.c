#include "core/text/yaml_write.h"

#include <string.h>
#include <yaml.h>

#include "core/text/text.h"
#include "hunch/model.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define NO_BREAK_SPACE "\xc2\xa0"

struct hn_yaml_writer {
    yaml_emitter_t emitter;
    yaml_event_t event;
    bool failed;
};

// Makes the writer's event with one of libyaml's functions, and emits it.
#define EMIT(w, kind, ...)                                                                         \
    ((w)->failed = (w)->failed || !yaml_##kind##_event_initialize(&(w)->event, ##__VA_ARGS__) ||   \
                   !yaml_emitter_emit(&(w)->emitter, &(w)->event))

static void put_scalar(hn_yaml_writer *w, const char *text, bool plain) {
    EMIT(w, scalar, NULL, NULL, (const yaml_char_t *)text, -1, true, true,
         plain ? YAML_PLAIN_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

// The emitter quotes for the syntax's sake, but not what a reader would take for another type.
static void put_string(hn_yaml_writer *w, const char *text) {
    static const char *const typed[] = {"false", "true", "no", "yes", "off",
                                        "on",    "y",    "n",  "null"};
    if (text) {
        put_scalar(w, text,
                   strspn(text, LETTERS) > 0 && !strstr(text, NO_BREAK_SPACE) &&
                       hn_names_find(HN_NAMES(typed, HN_COUNT(typed)), text, "", NULL) ==
                           HUNCH_NOT_FOUND);
    }
}

void hn_yaml_put_text(hn_yaml_writer *w, const char *key, const char *text) {
    put_string(w, key);
    put_string(w, text);
}

// YAML 1.1 needs a point before an exponent.
void hn_yaml_put_number(hn_yaml_writer *w, const char *key, double number) {
    hn_number_text spelled = hn_format_number(number, 0);
    char *exponent = strchr(spelled.text, 'e');
    if (exponent && !strchr(spelled.text, '.')) {
        memmove(exponent + 2, exponent, strlen(exponent) + 1);
        exponent[0] = '.';
        exponent[1] = '0';
    }
    put_string(w, key);
    put_scalar(w, spelled.text, true);
}

void hn_yaml_put_numbers(hn_yaml_writer *w, const char *key, const double *numbers, size_t count) {
    hn_yaml_begin_list(w, key, HN_YAML_ONE_LINE);
    for (size_t i = 0; i < count; i++) {
        hn_yaml_put_number(w, NULL, numbers[i]);
    }
    hn_yaml_end_list(w);
}

void hn_yaml_begin_map(hn_yaml_writer *w, const char *key, hn_yaml_style style) {
    put_string(w, key);
    EMIT(w, mapping_start, NULL, NULL, true,
         style == HN_YAML_LINES ? YAML_BLOCK_MAPPING_STYLE : YAML_FLOW_MAPPING_STYLE);
}

void hn_yaml_end_map(hn_yaml_writer *w) {
    EMIT(w, mapping_end);
}

void hn_yaml_begin_list(hn_yaml_writer *w, const char *key, hn_yaml_style style) {
    put_string(w, key);
    EMIT(w, sequence_start, NULL, NULL, true,
         style == HN_YAML_LINES ? YAML_BLOCK_SEQUENCE_STYLE : YAML_FLOW_SEQUENCE_STYLE);
}

void hn_yaml_end_list(hn_yaml_writer *w) {
    EMIT(w, sequence_end);
}

// Hunch reads a bare no-break space as a space, so it needs an escape that the emitter would not
// give it. It is always between double quotes, and the emitter never parts a character's bytes.
static int write_out(void *stream, unsigned char *bytes, size_t size) {
    const unsigned char *end = bytes + size;
    for (unsigned char *at = bytes; (at = memmem(at, (size_t)(end - at), NO_BREAK_SPACE, 2));) {
        *at++ = '\\';
        *at++ = '_';
    }
    return fwrite(bytes, 1, size, stream) == size;
}

hunch_status hn_yaml_write(FILE *stream, void (*fill)(hn_yaml_writer *, const void *),
                           const void *context, hunch_error *error) {
    hn_yaml_writer w = {0};
    if (!yaml_emitter_initialize(&w.emitter)) {
        return hn_out_of_memory(error);
    }
    yaml_emitter_set_output(&w.emitter, write_out, stream);
    yaml_emitter_set_unicode(&w.emitter, true);
    yaml_emitter_set_width(&w.emitter, -1);
    EMIT(&w, stream_start, YAML_UTF8_ENCODING);
    EMIT(&w, document_start, NULL, NULL, NULL, true);
    hn_yaml_begin_map(&w, NULL, HN_YAML_LINES);
    fill(&w, context);
    hn_yaml_end_map(&w);
    EMIT(&w, document_end, true);
    EMIT(&w, stream_end);
    const bool unreported = w.failed && !ferror(stream); // The stream keeps a failed write.
    yaml_emitter_delete(&w.emitter);
    return unreported ? hn_out_of_memory(error) : HUNCH_OK;
}
