// The shutter.
#ifndef HUNCH_TOOLS_HUNCH_UI_CAPTURE_H
#define HUNCH_TOOLS_HUNCH_UI_CAPTURE_H

#include "tools/hunch-ui/message.h"

// Runs a shell command and gives its standard output. One that takes too long or writes too much
// is killed, with all that it started.
hunch_status ui_capture(const char *command, ui_bytes *file, hunch_error *error);

#endif
