// What the guard needs to know of the routes.
#ifndef HUNCH_TOOLS_HUNCH_UI_ROUTES_H
#define HUNCH_TOOLS_HUNCH_UI_ROUTES_H

#include "tools/hunch-ui/message.h"

// The one route whose body is an image.
#define UI_UPLOAD_PATH "/api/upload"

hunch_status ui_reply_page_file(ui_response *response, const char *path, hunch_error *error);

#endif
