// The JSON that the page draws from. A case has the keys of a record, and more.
//
// Each returns NULL if memory runs out.
#ifndef HUNCH_TOOLS_HUNCH_UI_DESCRIBE_H
#define HUNCH_TOOLS_HUNCH_UI_DESCRIBE_H

#include "tools/hunch-ui/case.h"

json_t *ui_describe_model(const ui_app *app);
json_t *ui_describe_case(const ui_app *app, ui_case *c);

// What a record does not state: the leading labels, the concepts, and the reasons for the label.
// Also any other `parts`.
json_t *ui_describe_session(const hunch_model *model, hunch_session *session, unsigned parts);

#endif
