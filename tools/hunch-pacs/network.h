// DICOM's network protocol, by DCMTK. Each call is made in a process of its own, so that no peer
// can crash or hold up the program.
#ifndef HUNCH_TOOLS_HUNCH_PACS_NETWORK_H
#define HUNCH_TOOLS_HUNCH_PACS_NETWORK_H

#include "hunch/base.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PACS_PATIENCE = 30, // Seconds of a peer's silence.
};

// All three are PEM files, or all are NULL for no TLS.
typedef struct pacs_tls {
    const char *certificate, *key, *trusted;
} pacs_tls;

// Whether the files can be used.
bool pacs_check_tls(pacs_tls tls, hunch_error *why);

typedef struct pacs_reception {
    const char *title; // Ours.
    pacs_tls tls;
    const char *draft; // Where each film is written as it comes.
    void *context;
    bool (*admits)(void *context, const char *caller);
    bool (*keep)(void *context); // Takes the draft, and returns once that is on the disk.
    void (*warn)(void *context, const char *message);
} pacs_reception;

// Serves a caller's one association.
void pacs_receive(int socket, const pacs_reception *reception);

typedef struct pacs_archive {
    const char *title, *host;
    unsigned port;
} pacs_archive;

typedef struct pacs_dispatch {
    const char *title; // Ours.
    pacs_tls tls;
    pacs_archive archive;
    const char *const *paths;
    size_t count;
    void (*sent)(const char *path);
} pacs_dispatch;

// Sends the files in one association. One that is refused holds up no other. Returns whether all
// were taken.
bool pacs_send(const pacs_dispatch *dispatch, hunch_error *why);

#ifdef __cplusplus
}
#endif

#endif
