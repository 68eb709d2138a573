// Writing YAML through libyaml's emitter, so that any YAML reader gives back the same.
//
// Each value takes its key, which is NULL inside a list. A failure is kept until the end.
#ifndef HUNCH_CORE_TEXT_YAML_WRITE_H
#define HUNCH_CORE_TEXT_YAML_WRITE_H

#include <stdio.h>

#include "core/error.h"

typedef struct hn_yaml_writer hn_yaml_writer;

typedef enum hn_yaml_style {
    HN_YAML_LINES,
    HN_YAML_ONE_LINE,
} hn_yaml_style;

// Writes a mapping, whose members `fill` gives.
hunch_status hn_yaml_write(FILE *stream, void (*fill)(hn_yaml_writer *, const void *),
                           const void *context, hunch_error *error);

void hn_yaml_begin_map(hn_yaml_writer *w, const char *key, hn_yaml_style style);
void hn_yaml_end_map(hn_yaml_writer *w);
void hn_yaml_begin_list(hn_yaml_writer *w, const char *key, hn_yaml_style style);
void hn_yaml_end_list(hn_yaml_writer *w);

void hn_yaml_put_text(hn_yaml_writer *w, const char *key, const char *text);

// Numbers are written in full, so round what should be short.
void hn_yaml_put_number(hn_yaml_writer *w, const char *key, double number);
void hn_yaml_put_numbers(hn_yaml_writer *w, const char *key, const double *numbers, size_t count);

#endif
