// Requests to hunch-ui, with no socket. Each line is "METHOD PATH BODY", and the path "case" is
// that of a case which has just been opened.
#include "tests/fuzz/support.h"
#include "tools/hunch-ui/app.h"

static ui_response send(ui_app *app, const char *method, const char *path, ui_bytes body) {
    char length[32];
    snprintf(length, sizeof length, "%zu", body.size);
    ui_request request = {.method = method,
                          .path = path,
                          .local_address = "127.0.0.1",
                          .host = "localhost",
                          .length = length,
                          .cookie = app->token.text,
                          .body = body};
    ui_response response = {0};
    if (ui_admit(app, &request, &(size_t){0}, &response)) {
        ui_handle(app, &request, &response);
    }
    free(request.body.data);
    FUZZ_ASSERT(response.code >= 200 && response.code < 500);
    return response;
}

static void open_case(ui_app *app, char *path, size_t capacity) {
    hn_bytes photo;
    FUZZ_ASSERT(hn_file_read("photos/0.png", HN_MIB, &photo, NULL) == HUNCH_OK);
    const ui_bytes reply =
        send(app, "POST", "/api/upload", (ui_bytes){(char *)photo.data, photo.size}).body;
    json_t *opened = json_loadb(reply.data, reply.size, 0, NULL);
    const char *id = json_string_value(json_object_get(opened, "id"));
    FUZZ_ASSERT(id);
    snprintf(path, capacity, "/api/cases/%s", id);
    json_decref(opened);
    free(reply.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const ui_options options = {.model = "classes/model.hunch", .record = "ui.jsonl", .threads = 1};
    ui_app app;
    char case_path[64];
    remove(options.record);
    remove("ui.jsonl.state");
    FUZZ_ASSERT(ui_app_open(&app, &options, &fuzz_error) == HUNCH_OK);
    open_case(&app, case_path, sizeof case_path);
    char *text = strndup((const char *)data, size);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        const char *method = strsep(&line, " ");
        const char *path = line ? strsep(&line, " ") : "";
        const ui_bytes body = {strdup(line ? line : ""), line ? strlen(line) : 0};
        free(send(&app, method, strcmp(path, "case") == 0 ? case_path : path, body).body.data);
    }
    free(text);
    ui_app_close(&app);
    return 0;
}
