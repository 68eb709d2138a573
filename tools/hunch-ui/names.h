// Finding a label by a part of its name.
#ifndef HUNCH_TOOLS_HUNCH_UI_NAMES_H
#define HUNCH_TOOLS_HUNCH_UI_NAMES_H

#include "tools/hunch-ui/message.h"

// [{"label", "scientific_name", "known"}]: the first few that have a word beginning with each word
// of `typed`. The model's labels come before the rest of its catalogue. NULL if memory runs out.
json_t *ui_find_names(const hunch_model *model, const char *typed);

#endif
