// The open cases. A thread takes one out to work on it, and meanwhile holds up no other case.
#ifndef HUNCH_TOOLS_HUNCH_UI_CASES_H
#define HUNCH_TOOLS_HUNCH_UI_CASES_H

#include "tools/hunch-ui/case.h"

#define UI_MAX_CASES 8

typedef struct ui_cases ui_cases;

hunch_status ui_cases_create(ui_app *app, ui_cases **cases, hunch_error *error);

// Brings back the cases that were open when a program with this model and these records last ended.
hunch_status ui_cases_restore(ui_cases *cases, hunch_error *error);

// Accepts NULL.
void ui_cases_free(ui_cases *cases);

// Sets a place aside for a new case, before its picture is taken from its source. To make room it
// closes the case that has lain longest, a saved one before one without answers, but never one
// whose answers would be lost.
hunch_status ui_cases_reserve(ui_cases *cases, size_t *place, hunch_error *error);

// Takes the case over, into that place. With NULL the place is given back as it was.
void ui_cases_fill(ui_cases *cases, size_t place, ui_case *c);

// Waits until the case is free. Returns NULL if there is none with this id.
ui_case *ui_cases_take(ui_cases *cases, const char *id);
void ui_cases_put_back(ui_cases *cases, ui_case *c);

// The open case that further films of this study would join.
bool ui_cases_find_study(ui_cases *cases, const json_t *study, ui_secret *id);

// Joins to a case the films of its study that the model is not for, and that were opened alone.
hunch_status ui_cases_absorb(ui_cases *cases, ui_case *c, hunch_error *error);

// [{"id", "study", "name", "steps", "restored"}] for the cases with unsaved answers, those of the
// worklist, and those that were restored.
json_t *ui_cases_list(ui_cases *cases);

// Records the cases with unsaved answers as unfinished, unless they are already, and counts them.
// No other thread may be running.
hunch_status ui_cases_save_unfinished(ui_cases *cases, size_t *count, hunch_error *error);

#endif
