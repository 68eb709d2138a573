// Filling in a hunch_error.
#ifndef HUNCH_CORE_ERROR_H
#define HUNCH_CORE_ERROR_H

#include "hunch/base.h"

#define HN_PRINTF(string, first) __attribute__((format(printf, string, first)))
#define HN_COUNT(array) (sizeof(array) / sizeof((array)[0]))

// Returns from the calling function if `call` fails.
#define HN_TRY(call)                                                                               \
    do {                                                                                           \
        const hunch_status tried = (call);                                                         \
        if (tried != HUNCH_OK) {                                                                   \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

// These record a failure and give its status. They are macros so that static analysis can see that
// they never give HUNCH_OK.
#define hn_fail(error, status, ...) (hn_error_set(error, status, __VA_ARGS__), (status))
#define hn_invalid(error, ...) hn_fail(error, HUNCH_ERROR_INVALID, __VA_ARGS__)
#define hn_unsupported(error, ...) hn_fail(error, HUNCH_ERROR_UNSUPPORTED, __VA_ARGS__)
#define hn_out_of_memory(error) hn_fail(error, HUNCH_ERROR_MEMORY, "out of memory")

// "path: what errno says".
#define hn_fail_errno(error, path) (hn_error_set_errno(error, path), HUNCH_ERROR_IO)

// Control characters in the message become '?', so quoted input cannot break the line or command a
// terminal. All three accept a NULL error.
void hn_error_set(hunch_error *error, hunch_status status, const char *format, ...) HN_PRINTF(3, 4);
void hn_error_set_errno(hunch_error *error, const char *path);

// Puts "place: " before the message.
void hn_error_prefix(hunch_error *error, const char *format, ...) HN_PRINTF(2, 3);

// Passes `status` on, and says where it arose if it is a failure.
static inline hunch_status hn_within(const char *place, hunch_status status, hunch_error *error) {
    if (status != HUNCH_OK) {
        hn_error_prefix(error, "%s", place);
    }
    return status;
}

#endif
