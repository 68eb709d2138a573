// The open connections. When there are too many, one that is doing nothing makes way for the
// newest, so stalled ones cannot lock the page. Safe on any thread.
#ifndef HUNCH_TOOLS_HUNCH_UI_CONNECTIONS_H
#define HUNCH_TOOLS_HUNCH_UI_CONNECTIONS_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/queue.h>

#define UI_MAX_CONNECTIONS 64

// What closing a connection would cost, least first.
typedef enum ui_standing {
    UI_STRANGER, // No request of its has been admitted.
    UI_ADMITTED,
    UI_WORKING, // A request is being answered. It is never closed.
} ui_standing;

typedef struct ui_connection {
    int socket;
    bool trusted; // Only its own thread uses this.
    ui_standing standing;
    bool evicted;
    TAILQ_ENTRY(ui_connection) link;
} ui_connection;

typedef struct ui_connections {
    pthread_mutex_t lock;
    TAILQ_HEAD(, ui_connection) all; // The longest silent first.
    size_t count;
} ui_connections;

void ui_connections_init(ui_connections *connections);

// NULL if memory runs out.
ui_connection *ui_connections_add(ui_connections *connections, int socket);

// Notes that it has just done something.
void ui_connections_touch(ui_connections *connections, ui_connection *c, ui_standing standing);

// Call it before the socket is closed. Accepts NULL.
void ui_connections_remove(ui_connections *connections, ui_connection *c);

#endif
