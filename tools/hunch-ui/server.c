#include "tools/hunch-ui/server.h"

#include <arpa/inet.h>
#include <microhttpd.h>
#include <string.h>
#include <unistd.h>

enum {
    IDLE_SECONDS = 60,
};

// The page runs only its own files, no other site may frame or load anything, and no browser keeps
// a picture on its disk.
static const char *const headers[][2] = {
    {"Content-Security-Policy",
     "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
};

// A request on its way in.
typedef struct exchange {
    ui_request request;
    char local_address[INET_ADDRSTRLEN];
    size_t expected; // Bytes of body.
} exchange;

static void track(void *context, struct MHD_Connection *connection, void **state,
                  enum MHD_ConnectionNotificationCode event) {
    ui_server *server = context;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        *state = ui_connections_add(
            &server->connections,
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    } else {
        ui_connections_remove(&server->connections, *state);
    }
}

// Finding out takes a while, so a connection that has shown the token is not asked about.
static bool is_trusted(const ui_server *server, ui_connection *peer, const char *cookie) {
    if (!peer->trusted && !ui_secret_matches(&server->app->token, cookie)) {
        const uid_t user = ui_peer_user(peer->socket);
        peer->trusted =
            user != UI_NO_USER && (user == server->trusted[0] || user == server->trusted[1]);
    }
    return peer->trusted;
}

static void read_headers(const ui_server *server, struct MHD_Connection *connection,
                         ui_connection *peer, exchange *e) {
    struct sockaddr_in local = {0};
    getsockname(peer->socket, (struct sockaddr *)&local, &(socklen_t){sizeof local});
    ui_request *r = &e->request;
    r->local_address = inet_ntop(AF_INET, &local.sin_addr, e->local_address, INET_ADDRSTRLEN);
    r->host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host");
    r->origin = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Origin");
    r->length = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Content-Length");
    r->encoding = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Transfer-Encoding");
    r->cookie = MHD_lookup_connection_value(connection, MHD_COOKIE_KIND, server->cookie_name);
    r->token = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "token");
    r->name = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "name");
    r->into = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "into");
    r->trusted = is_trusted(server, peer, r->cookie);
}

static enum MHD_Result respond(const ui_server *server, struct MHD_Connection *connection,
                               const ui_response *response) {
    struct MHD_Response *reply = MHD_create_response_from_buffer(
        response->body.size, response->body.data, MHD_RESPMEM_MUST_FREE);
    if (!reply) {
        free(response->body.data);
        return MHD_NO;
    }
    for (size_t i = 0; i < UI_COUNT(headers); i++) {
        MHD_add_response_header(reply, headers[i][0], headers[i][1]);
    }
    if (response->type) {
        MHD_add_response_header(reply, "Content-Type", response->type);
    }
    if (response->cookie) {
        char cookie[128];
        snprintf(cookie, sizeof cookie, "%s=%s; Path=/; HttpOnly; SameSite=Lax",
                 server->cookie_name, response->cookie);
        MHD_add_response_header(reply, "Set-Cookie", cookie);
    }
    if (response->code == MHD_HTTP_SEE_OTHER) {
        MHD_add_response_header(reply, "Location", "/");
    }
    const enum MHD_Result result = MHD_queue_response(connection, response->code, reply);
    MHD_destroy_response(reply);
    return result;
}

// Called once for the headers, once for each piece of the body, and once at its end.
static enum MHD_Result serve(void *context, struct MHD_Connection *connection, const char *path,
                             const char *method, const char *version, const char *piece,
                             size_t *piece_size, void **state) {
    (void)version;
    ui_server *server = context;
    ui_connection *peer =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    ui_response response = {0};
    exchange *e = *state;
    if (!e) {
        if (!peer || !(e = *state = calloc(1, sizeof *e))) {
            return MHD_NO;
        }
        e->request = (ui_request){.method = method, .path = path};
        read_headers(server, connection, peer, e);
        if (!ui_admit(server->app, &e->request, &e->expected, &response)) {
            return respond(server, connection, &response);
        }
        ui_connections_touch(&server->connections, peer, UI_ADMITTED);
        e->request.body.data = malloc(e->expected + 1);
        return e->request.body.data ? MHD_YES : MHD_NO;
    }
    ui_bytes *body = &e->request.body;
    ui_connections_touch(&server->connections, peer, *piece_size ? UI_ADMITTED : UI_WORKING);
    if (*piece_size == 0) {
        ui_handle(server->app, &e->request, &response);
        ui_connections_touch(&server->connections, peer, UI_ADMITTED);
        return respond(server, connection, &response);
    }
    if (*piece_size > e->expected - body->size) {
        return MHD_NO;
    }
    memcpy(body->data + body->size, piece, *piece_size);
    body->size += *piece_size;
    *piece_size = 0;
    return MHD_YES;
}

static void forget(void *context, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode why) {
    (void)context, (void)connection, (void)why;
    exchange *e = *state;
    if (e) {
        free(e->request.body.data);
        free(e);
    }
    *state = NULL;
}

// libmicrohttpd can open the socket too, but does not say why it failed.
static hunch_status listen_at(struct sockaddr_in *address, int *listener, hunch_error *error) {
    const int s = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (s < 0 || setsockopt(s, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(s, (struct sockaddr *)address, sizeof *address) != 0 || listen(s, SOMAXCONN) != 0 ||
        getsockname(s, (struct sockaddr *)address, &(socklen_t){sizeof *address}) != 0) {
        ui_error_set(error, HUNCH_ERROR_IO, "cannot listen on %s:%u: %m",
                     inet_ntoa(address->sin_addr), ntohs(address->sin_port));
        if (s >= 0) {
            close(s);
        }
        return HUNCH_ERROR_IO;
    }
    *listener = s;
    return HUNCH_OK;
}

hunch_status ui_server_start(ui_server *server, hunch_error *error) {
    int listener = -1;
    UI_TRY(listen_at(&server->address, &listener, error));

    ui_connections_init(&server->connections);
    // Browsers share cookies between ports, and one machine may serve two models.
    snprintf(server->cookie_name, sizeof server->cookie_name, "hunch%u",
             ntohs(server->address.sin_port));
    // clang-format off
    server->daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC,
        0, NULL, NULL, serve, server,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_NOTIFY_COMPLETED, forget, NULL,
        MHD_OPTION_NOTIFY_CONNECTION, track, server,
        MHD_OPTION_CONNECTION_LIMIT, 8U * UI_MAX_CONNECTIONS, // With those that are on their way out.
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
        MHD_OPTION_END);
    // clang-format on
    return server->daemon ? HUNCH_OK : ui_fail(error, HUNCH_ERROR_IO, "the server did not start");
}

void ui_server_stop(ui_server *server) {
    MHD_stop_daemon(server->daemon);
}
