// `watch`, as its parts share it.
//
// A frame changes the open visits and becomes seen in one transaction, so a kill at any moment
// neither loses it nor counts it twice.
#ifndef HUNCH_TOOLS_HUNCH_WATCH_WATCH_H
#define HUNCH_TOOLS_HUNCH_WATCH_WATCH_H

#include "tools/common/folder.h"
#include "tools/hunch/inputs.h"
#include "tools/hunch/watch/stays.h"

typedef struct cli_watch {
    cli_inputs inputs;
    hunch_session *earlier; // For a visit as it stood.
    const char *records;
    hn_store *store;
    hn_folder *folder;
    double gap;  // Seconds without its subject that end a visit.
    double sure; // The least probability that needs no person.
    int marker; // A file that is locked while the folder is watched, and names the last visit told.

    cli_stays stays;
    double touched[CLI_MAX_STAYS]; // When each last had a frame, by cli_watch_clock.
} cli_watch;

typedef struct cli_frame {
    hunch_image image;
    hn_case_name name;
    hunch_subjects subjects;
    hunch_origin origin; // It has a time.
    double time;
} cli_frame;

// Seconds on a clock that no one sets.
double cli_watch_clock(void);

// visit.c: gives each of the frame's subjects to the visit that it continues, or to a new one. It
// needs a begin, and room for them all.
hunch_status cli_watch_follow(cli_watch *w, const cli_frame *frame, hunch_error *error);

// tell.c: takes the marker, or fails if another program has it.
hunch_status cli_watch_claim(cli_watch *w, hunch_error *error);

// Records a visit, saves its picture and writes its line, unless that has been done. It makes its
// own transactions.
hunch_status cli_watch_tell(cli_watch *w, cli_stay *stay, hunch_error *error);

#endif
