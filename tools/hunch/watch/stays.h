// The visits that are still going on, in the store. Each has its record as it stands, and its best
// frame. All of these need a begin.
#ifndef HUNCH_TOOLS_HUNCH_WATCH_STAYS_H
#define HUNCH_TOOLS_HUNCH_WATCH_STAYS_H

#include "core/file.h"
#include "tools/common/store.h"

enum {
    CLI_MAX_STAYS = 4 * HUNCH_MAX_SUBJECTS,
    CLI_TRACK_LABELS = 8,
};

// A subject's likeliest labels, in order.
typedef struct cli_guesses {
    uint64_t labels[CLI_TRACK_LABELS]; // Hashes of their names, which outlast the model.
    double probabilities[CLI_TRACK_LABELS];
} cli_guesses;

// What a subject in the next frame is matched with.
typedef struct cli_track {
    double first, last; // By the frames' clock, in seconds.
    hunch_region box;
    cli_guesses guesses;
} cli_track;

typedef struct cli_stay {
    int64_t key; // 0 until it is kept.
    bool told;   // It is over. It stays only to take in any of its frames that come late.
    cli_track track;
} cli_stay;

typedef struct cli_stays {
    cli_stay items[CLI_MAX_STAYS]; // Oldest first.
    size_t count;
} cli_stays;

hunch_status cli_stays_read(hn_store *store, const char *folder, cli_stays *stays,
                            hunch_error *error);

// A NULL record, or a picture without data, leaves the one that it has.
hunch_status cli_stay_keep(hn_store *store, const char *folder, cli_stay *stay, const char *record,
                           hn_mapping picture, hunch_error *error);

// Both last until the end, or until they are asked for again.
hunch_status cli_stay_record(hn_store *store, const cli_stay *stay, const char **record,
                             hunch_error *error);
hunch_status cli_stay_picture(hn_store *store, const cli_stay *stay, hn_mapping *picture,
                              hunch_error *error);

hunch_status cli_stay_drop(hn_store *store, const cli_stay *stay, hunch_error *error);

// Whether the records have a case with this id.
hunch_status cli_stay_is_recorded(hn_store *store, const char *id, bool *recorded,
                                  hunch_error *error);

#endif
