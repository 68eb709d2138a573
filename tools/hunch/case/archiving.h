// `ask --dicom`: a finished case as DICOM files.
#ifndef HUNCH_TOOLS_HUNCH_CASE_ARCHIVING_H
#define HUNCH_TOOLS_HUNCH_CASE_ARCHIVING_H

#include "tools/hunch/case/views.h"

// Set `folder`. With NULL, neither call does anything.
typedef struct cli_archiving {
    const char *folder;
    hn_film films[HUNCH_MAX_VIEWS]; // They borrow from the views.
    size_t count;
    size_t given;
    bool written;
} cli_archiving;

// Once the case has started, and before any question, so that no one answers in vain.
hunch_status cli_begin_archiving(cli_archiving *archiving, cli_inputs *inputs, cli_views *views,
                                 hunch_error *error);

hunch_status cli_archive(cli_archiving *archiving, const cli_inputs *inputs, hunch_error *error);

#endif
