// The inside of hunch_session_describe. Each of these gives NULL if memory runs out.
#ifndef HUNCH_POLICY_TEXT_DESCRIBE_H
#define HUNCH_POLICY_TEXT_DESCRIBE_H

#include "core/text/json.h"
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

// `label` and `probability`. For regression the label is the value, as in a table.
json_t *hn_describe_prediction(const hunch_model *model, hunch_prediction prediction);

// [x, y, width, height], or null for zeros.
json_t *hn_describe_region(hunch_region region);

#endif
