// Who may ask, and how much they may send.
#include <string.h>
#include <strings.h>

#include "tools/hunch-ui/app.h"
#include "tools/hunch-ui/routes.h"

enum {
    MAX_JSON_BYTES = 1 << 17, // Enough for every option of the largest question.
};

static bool is_number(const char *text) {
    return *text && text[strspn(text, "0123456789")] == '\0';
}

// Any port will do, so that a tunnel works.
static bool names(const char *host, const char *name) {
    const size_t length = strlen(name);
    return strncasecmp(host, name, length) == 0 &&
           (host[length] == '\0' || (host[length] == ':' && is_number(host + length + 1)));
}

// Another site can point its own name at this machine, and then shows in Host. Or it can send the
// browser here under ours, and then shows in Origin.
static hunch_status check_site(const ui_request *request, ui_response *response,
                               hunch_error *error) {
    const char *host = request->host;
    const char *origin = request->origin;
    if (!host || !(names(host, "localhost") || names(host, request->local_address))) {
        return ui_refuse(response, 403, error, "use the address that hunch-ui printed, not a name");
    }
    if (origin && (strncmp(origin, "http://", 7) != 0 || strcasecmp(origin + 7, host) != 0)) {
        return ui_refuse(response, 403, error, "requests from other sites are refused");
    }
    return HUNCH_OK;
}

// The token comes once in a link, and in a cookie from then on. A trusted user's browser needs
// none, but gets a cookie too, so that only the page acts for them and not any program that can be
// talked into fetching an address.
static hunch_status check_token(const ui_app *app, const ui_request *request, ui_response *response,
                                hunch_error *error) {
    const bool front_door = strcmp(request->method, "GET") == 0 && strcmp(request->path, "/") == 0;
    if (front_door && ui_secret_matches(&app->token, request->token)) {
        *response = (ui_response){.code = 303, .cookie = app->token.text};
        return HUNCH_OK;
    }
    if (ui_secret_matches(&app->token, request->cookie) ||
        (request->trusted && request->cookie && strcmp(request->cookie, UI_TRUSTED_COOKIE) == 0) ||
        strcmp(request->path, "/style.css") == 0) { // The form that asks for the token needs it.
        return HUNCH_OK;
    }
    if (front_door && request->trusted) {
        *response = (ui_response){.code = 200, .cookie = UI_TRUSTED_COOKIE};
        return ui_reply_page_file(response, "/index.html", error);
    }
    response->code = 403;
    return front_door ? ui_reply_page_file(response, "/token.html", error)
                      : ui_bad_request(error, "the token is wrong; reload the page to enter it");
}

static hunch_status check_size(const ui_request *request, size_t *size, ui_response *response,
                               hunch_error *error) {
    if (request->encoding || (request->length && !is_number(request->length))) {
        return ui_refuse(response, 411, error, "a request must state its length");
    }
    const unsigned long long length = request->length ? strtoull(request->length, NULL, 10) : 0;
    if (length > UI_MAX_IMAGE_BYTES) {
        return ui_refuse(response, 413, error, "the file is larger than %d MiB", UI_MAX_IMAGE_MIB);
    }
    if (length > MAX_JSON_BYTES && strcmp(request->path, UI_UPLOAD_PATH) != 0) {
        return ui_refuse(response, 413, error, "the request is over %d bytes", MAX_JSON_BYTES);
    }
    *size = (size_t)length;
    return HUNCH_OK;
}

static hunch_status check(const ui_app *app, const ui_request *request, size_t *size,
                          ui_response *response, hunch_error *error) {
    UI_TRY(check_site(request, response, error));
    UI_TRY(check_token(app, request, response, error));
    return response->code ? HUNCH_OK : check_size(request, size, response, error);
}

bool ui_admit(const ui_app *app, const ui_request *request, size_t *size, ui_response *response) {
    hunch_error error;
    if (check(app, request, size, response, &error) != HUNCH_OK) {
        ui_reply_error(response, &error);
    }
    return response->code == 0;
}
