#include "tools/hunch-ui/message.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <sys/random.h>

void ui_error_set(hunch_error *error, hunch_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(error->message, sizeof error->message, format, values);
    va_end(values);
    error->status = status;
}

hunch_status ui_reply_json(ui_response *response, json_t *value, hunch_error *error) {
    char *text = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(9));
    json_decref(value);
    if (!text) {
        return ui_out_of_memory(error);
    }
    response->type = "application/json";
    response->body = (ui_bytes){text, strlen(text)};
    return HUNCH_OK;
}

hunch_status ui_reply_copy(ui_response *response, const char *type, const char *data, size_t size,
                           hunch_error *error) {
    char *copy = malloc(size);
    if (!copy) {
        return ui_out_of_memory(error);
    }
    response->type = type;
    response->body = (ui_bytes){memcpy(copy, data, size), size};
    return HUNCH_OK;
}

static unsigned code_of(hunch_status status) {
    switch (status) {
    case HUNCH_ERROR_ARGUMENT:
        return 400;
    case HUNCH_ERROR_IO:
    case HUNCH_ERROR_MEMORY:
        return 500;
    default:
        return 422;
    }
}

void ui_reply_error(ui_response *response, const hunch_error *error) {
    free(response->body.data);
    *response = (ui_response){.code = response->code ? response->code : code_of(error->status)};
    hunch_error ignored;
    ui_reply_json(response, json_pack("{so}", "error", hn_json_text(error->message)), &ignored);
}

hunch_status ui_secret_create(ui_secret *secret, hunch_error *error) {
    unsigned char random[sizeof secret->text - 1];
    if (getrandom(random, sizeof random, 0) != sizeof random) {
        return ui_fail(error, HUNCH_ERROR_IO, "no random numbers: %m");
    }
    *secret = (ui_secret){0};
    for (size_t i = 0; i < sizeof random; i++) {
        secret->text[i] = "23456789abcdefghijkmnpqrstuvwxyz"[random[i] % 32];
    }
    return HUNCH_OK;
}

bool ui_secret_matches(const ui_secret *secret, const char *guess) {
    if (!guess || strlen(guess) != sizeof secret->text - 1) {
        return false;
    }
    int difference = 0;
    for (size_t i = 0; i < sizeof secret->text; i++) {
        difference |= secret->text[i] ^ guess[i];
    }
    return difference == 0;
}
