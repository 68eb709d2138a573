// The socket: all that hunch-ui asks of libmicrohttpd.
#ifndef HUNCH_TOOLS_HUNCH_UI_SERVER_H
#define HUNCH_TOOLS_HUNCH_UI_SERVER_H

#include <netinet/in.h>

#include "tools/hunch-ui/app.h"
#include "tools/hunch-ui/connections.h"
#include "tools/hunch-ui/peer.h"

typedef struct ui_server {
    ui_app *app;
    struct sockaddr_in address; // Starting replaces a port of 0 with the one that it got.
    uid_t trusted[2];           // The users of this machine who need no token, or UI_NO_USER.
    char cookie_name[16];
    ui_connections connections;
    struct MHD_Daemon *daemon;
} ui_server;

// Set the first three fields first. It serves on threads of its own.
hunch_status ui_server_start(ui_server *server, hunch_error *error);

// Waits for the requests in hand.
void ui_server_stop(ui_server *server);

#endif
