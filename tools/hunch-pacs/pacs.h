// hunch-pacs shares only two folders with the rest of Hunch:
//
//     modality ─▶ listener ─▶ films/ ─▶ hunch-ui ─▶ results/ ─▶ sender ─▶ archive
#ifndef HUNCH_TOOLS_HUNCH_PACS_PACS_H
#define HUNCH_TOOLS_HUNCH_PACS_PACS_H

#include <netinet/in.h>

#include "core/error.h"
#include "tools/hunch-pacs/network.h"

enum {
    PACS_LONGEST_TITLE = 16,
};

typedef struct pacs_caller {
    char title[PACS_LONGEST_TITLE + 1];
    struct in_addr address; // INADDR_ANY lets it call from anywhere.
} pacs_caller;

typedef struct pacs_settings {
    const char *title;
    pacs_tls tls;

    const char *films; // NULL to receive nothing.
    struct sockaddr_in address;
    const pacs_caller *callers;
    size_t caller_count;

    const char *results; // NULL to send nothing.
    pacs_archive archive;
} pacs_settings;

// Listens, and keeps a sender going, until a signal ends it.
hunch_status pacs_run(const pacs_settings *settings, hunch_error *error);

// Creates the folder if need be, and gives a descriptor that keeps any other hunch-pacs out of it.
hunch_status pacs_claim_folder(const char *folder, int *claim, hunch_error *error);

// Clears away the films that were half received when the program last ended.
void pacs_clear_drafts(const char *films);

// Takes one caller's films. It sets `admitted` once it knows the caller.
void pacs_take_films(const pacs_settings *settings, int socket, struct in_addr from,
                     _Atomic bool *admitted);

// Sends each result as it appears, for ever.
_Noreturn void pacs_send_results(const pacs_settings *settings);

#endif
