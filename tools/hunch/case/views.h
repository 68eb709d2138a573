// The images that `ask` is given, as the views of one case.
#ifndef HUNCH_TOOLS_HUNCH_CASE_VIEWS_H
#define HUNCH_TOOLS_HUNCH_CASE_VIEWS_H

#include "tools/common/dicom/results.h"
#include "tools/common/store.h"
#include "tools/hunch/inputs.h"

typedef struct cli_view {
    hunch_image image;
    hn_bytes bytes;
    hn_case_name name;   // Only if the views are named.
    bool empty;          // It was looked at, and has no subject, or was left out.
    hunch_error refusal; // Why the model is not for it, if that is why.
    json_t *attributes;  // NULL unless it is a DICOM file, and someone needed to know.
} cli_view;

// Set the first two, and free it whether or not it opened.
typedef struct cli_views {
    bool named;     // For a record.
    bool archived;  // The case is to have DICOM results.
    bool describes; // With no subject in any image, the case is a description.
    cli_view items[HUNCH_MAX_VIEWS];
    size_t count;
} cli_views;

// A folder stands for the images in it. Each image gets the region, flip and force of `how`.
hunch_status cli_open_views(cli_views *views, const cli_value *operands, hunch_image how,
                            hn_arena *arena, hunch_error *error);

void cli_free_views(cli_views *views);

// Starts the session on the first subject of each image. With no image, it is a description. A film
// that the model is not for, such as a lateral, is left out if another of its study will do.
hunch_status cli_start_views(cli_inputs *inputs, cli_views *views, hunch_error *error);

// Gives a resumed case those of the images that it lacks.
hunch_status cli_add_new_views(cli_inputs *inputs, cli_views *views, hunch_error *error);

// The films that the model read, for DICOM results. It fails if the first can have none.
size_t cli_list_films(const cli_views *views, hn_film *films);

#endif
