// The library never prints. A program that wants to know what it does gives it a function.
#ifndef HUNCH_LOG_H
#define HUNCH_LOG_H

#include "hunch/base.h"

typedef enum hunch_log_level {
    HUNCH_LOG_DEBUG,   // Each run, and how long it took.
    HUNCH_LOG_INFO,    // What was opened, and how it will run.
    HUNCH_LOG_WARNING, // Something that was worked around, such as a kernel that is wrong here.
} hunch_log_level;

// A message is one line, and lasts for the call. None names an image, a case or a patient. It comes
// on the thread that called the library, so several may come at once.
typedef void hunch_logger(void *context, hunch_log_level level, const char *message);

// For the whole process. NULL, the default, is no log. A call on another thread may still be in the
// logger that this replaces.
HUNCH_API void hunch_set_logger(hunch_logger *logger, void *context);

#endif
