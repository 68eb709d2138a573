#include "tools/hunch-ui/connections.h"

#include <stdlib.h>
#include <sys/socket.h>

void ui_connections_init(ui_connections *connections) {
    *connections = (ui_connections){.lock = PTHREAD_MUTEX_INITIALIZER};
    TAILQ_INIT(&connections->all);
}

static void evict_one(ui_connections *connections) {
    ui_connection *least = NULL;
    for (ui_connection *c = TAILQ_FIRST(&connections->all); c; c = TAILQ_NEXT(c, link)) {
        least = c->standing < (least ? least->standing : UI_WORKING) ? c : least;
    }
    if (least) {
        shutdown(least->socket, SHUT_RDWR);
        least->evicted = true;
        TAILQ_REMOVE(&connections->all, least, link);
        connections->count--;
    }
}

ui_connection *ui_connections_add(ui_connections *connections, int socket) {
    ui_connection *c = malloc(sizeof *c);
    if (!c) {
        return NULL;
    }
    *c = (ui_connection){.socket = socket};
    pthread_mutex_lock(&connections->lock);
    if (connections->count >= UI_MAX_CONNECTIONS) {
        evict_one(connections);
    }
    TAILQ_INSERT_TAIL(&connections->all, c, link);
    connections->count++;
    pthread_mutex_unlock(&connections->lock);
    return c;
}

void ui_connections_touch(ui_connections *connections, ui_connection *c, ui_standing standing) {
    pthread_mutex_lock(&connections->lock);
    c->standing = standing;
    if (!c->evicted) {
        TAILQ_REMOVE(&connections->all, c, link);
        TAILQ_INSERT_TAIL(&connections->all, c, link);
    }
    pthread_mutex_unlock(&connections->lock);
}

void ui_connections_remove(ui_connections *connections, ui_connection *c) {
    pthread_mutex_lock(&connections->lock);
    if (c && !c->evicted) {
        TAILQ_REMOVE(&connections->all, c, link);
        connections->count--;
    }
    pthread_mutex_unlock(&connections->lock);
    free(c);
}
