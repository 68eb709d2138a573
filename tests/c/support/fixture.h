// The files of format version 1, which also serve as a small model that has every part.
#ifndef HUNCH_TESTS_SUPPORT_FIXTURE_H
#define HUNCH_TESTS_SUPPORT_FIXTURE_H

#include "hunch.h"

#define TEST_FIXTURE(name) HUNCH_SOURCE_DIR "/tests/fixtures/v1/" name

// Runs the fixture's photo through a new engine of one thread, starts the session on it, and gives
// each question that is asked one option. It makes no assertion, so any thread may call it.
hunch_status test_play_fixture(const hunch_model *model, hunch_session *session, size_t option,
                               hunch_error *error);

#endif
