// Requests, responses and failures, as plain data that knows nothing of sockets.
//
// hunch-ui reaches the library through hunch.h, the catalogue and tools/common/ alone.
#ifndef HUNCH_TOOLS_HUNCH_UI_MESSAGE_H
#define HUNCH_TOOLS_HUNCH_UI_MESSAGE_H

#include "core/text/json.h"
#include "hunch.h"

#define UI_MAX_IMAGE_MIB 64
#define UI_MAX_IMAGE_BYTES ((size_t)UI_MAX_IMAGE_MIB << 20)

// Whoever holds one frees `data`.
typedef struct ui_bytes {
    char *data;
    size_t size;
} ui_bytes;

// All of it but `local_address` and `trusted` is the client's word. Whatever the client left out is
// NULL.
typedef struct ui_request {
    const char *method, *path;       // Never NULL.
    const char *local_address;       // Where it arrived, such as "127.0.0.1". Never NULL.
    const char *host, *origin;       // These and the next are headers.
    const char *length, *encoding;   // Content-Length and Transfer-Encoding.
    const char *cookie;              // The value of ours.
    const char *token, *name, *into; // From the query.
    bool trusted;                    // It comes from a user of this machine who needs no token.
    ui_bytes body;                   // A handler may take it, and leave it empty.
} ui_request;

typedef struct ui_response {
    unsigned code; // 0 until it is decided.
    const char *type;
    ui_bytes body;
    const char *cookie; // The value to set ours to, or NULL.
} ui_response;

#define UI_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define UI_TRY(call)                                                                               \
    do {                                                                                           \
        const hunch_status tried = (call);                                                         \
        if (tried != HUNCH_OK) {                                                                   \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

// These record a failure and give its status.
#define ui_fail(error, status, ...) (ui_error_set(error, status, __VA_ARGS__), (status))
#define ui_bad_request(error, ...) ui_fail(error, HUNCH_ERROR_ARGUMENT, __VA_ARGS__)
#define ui_out_of_memory(error) ui_fail(error, HUNCH_ERROR_MEMORY, "out of memory")

// The same, for a failure that has an HTTP status code of its own.
#define ui_refuse(response, http, error, ...)                                                      \
    ((response)->code = (http), ui_bad_request(error, __VA_ARGS__))

__attribute__((format(printf, 3, 4))) void ui_error_set(hunch_error *error, hunch_status status,
                                                        const char *format, ...);

// Takes `value` over. NULL, as jansson gives when memory runs out, is a failure.
hunch_status ui_reply_json(ui_response *response, json_t *value, hunch_error *error);

hunch_status ui_reply_copy(ui_response *response, const char *type, const char *data, size_t size,
                           hunch_error *error);

// Makes the response {"error": message}.
void ui_reply_error(ui_response *response, const hunch_error *error);

// Sixteen letters and digits that are hard to confuse, and hold 80 random bits.
typedef struct ui_secret {
    char text[17];
} ui_secret;

hunch_status ui_secret_create(ui_secret *secret, hunch_error *error);

// Takes as long wherever they differ. Accepts a NULL guess.
bool ui_secret_matches(const ui_secret *secret, const char *guess);

#endif
