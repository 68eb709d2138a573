// The version, and how calls report failure.
#ifndef HUNCH_BASE_H
#define HUNCH_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HUNCH_VERSION "0.2.0"

#ifdef __cplusplus
#define HUNCH_API extern "C" __attribute__((visibility("default")))
#else
#define HUNCH_API extern __attribute__((visibility("default")))
#endif

typedef enum hunch_status {
    HUNCH_OK = 0,
    HUNCH_ERROR_ARGUMENT,    // The call itself is wrong, such as an index out of range.
    HUNCH_ERROR_IO,          // A file could not be read or written.
    HUNCH_ERROR_INVALID,     // The input is damaged or breaks a rule of its format.
    HUNCH_ERROR_UNSUPPORTED, // The input may be sound, but this version cannot use it.
    HUNCH_ERROR_LIMIT,       // The input is past a stated limit.
    HUNCH_ERROR_MEMORY,
    HUNCH_ERROR_MISMATCH,   // The image's tags or pixels show that the model is not for it.
    HUNCH_ERROR_NO_SUBJECT, // The model's finder sees nothing in the image to name.
    HUNCH_ERROR_CANCELLED,  // By hunch_engine_cancel.
} hunch_status;

// A call that can fail takes one of these last, or NULL, and writes to it only when it fails.
typedef struct hunch_error {
    hunch_status status;
    char message[1024]; // One line that names the file, the line or field, and the cause.
} hunch_error;

// The version of the library that is running, which may be newer than HUNCH_VERSION.
HUNCH_API const char *hunch_version(void);

#endif
