// The inside of hunch_session_describe. Each of these gives NULL if memory runs out.
#ifndef HUNCH_POLICY_TEXT_DESCRIBE_H
#define HUNCH_POLICY_TEXT_DESCRIBE_H

#include "core/json.h"
#include "hunch/text.h"

enum {
    HN_TOP_LABELS = 5,
    HN_REASONS = 5,
};

// Where a step came from.
typedef enum hn_source {
    HN_SOURCE_ASKED,   // An answer, paid for under the session's policy.
    HN_SOURCE_RESUMED, // An answer given under another.
    HN_SOURCE_SET,     // An intervention.
    HN_SOURCE_COUNT,
} hn_source;

extern const char *const hn_source_names[HN_SOURCE_COUNT];

// The session has a case, and `parts` does not include the record.
json_t *hn_session_describe(hunch_session *session, unsigned parts);

// A list of option ids, or null for "cannot tell".
json_t *hn_answer_describe(const hunch_question *question, hunch_answer answer);

// {"label", "probability"}. For regression the label is the value, as in a table.
json_t *hn_prediction_describe(const hunch_model *model, hunch_prediction prediction);

#endif
