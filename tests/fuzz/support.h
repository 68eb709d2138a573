// What the fuzz targets share. They run in the folder that seeds.py fills.
#ifndef HUNCH_TESTS_FUZZ_SUPPORT_H
#define HUNCH_TESTS_FUZZ_SUPPORT_H

#include <stdlib.h>
#include <string.h>

#include "core/model/model.h"
#include "hunch.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define FUZZ_ASSERT(condition) ((condition) ? (void)0 : __builtin_trap())

// Whether a call that was given &fuzz_error succeeded. A failure must have left one plain line.
bool fuzz_ok(hunch_status status);
extern hunch_error fuzz_error;

// Puts the bytes in a file, and returns its name.
const char *fuzz_write(const char *name, const void *data, size_t size);

// Whether the text could name a file outside the folder. Targets that open such names skip it.
bool fuzz_has_path(const uint8_t *data, size_t size);

// A sound model for a task, with a backbone and every kind of question. It is opened once.
const hunch_model *fuzz_model(hunch_task task);

// Takes a started session to its end, through every call that reads it, and back again.
void fuzz_play(hunch_session *session);

// Starts a case under the policy, and plays it.
void fuzz_play_policy(const hunch_model *model, const hunch_policy *policy);

// Runs the backbone and plays a case under CooP and infogain, unless that would take long.
void fuzz_use_model(const hunch_model *model);

#endif
