// The shortlist: the top label, and as many of the next as make it hold the truth at a stated rate.
#ifndef HUNCH_POLICY_SESSION_SHORTLIST_H
#define HUNCH_POLICY_SESSION_SHORTLIST_H

#include "hunch/session.h"

enum {
    HN_SHORTLIST_STEPS = 32,
};

// A number for each count of answers. The last serves for any more.
typedef struct hn_by_step {
    double values[HN_SHORTLIST_STEPS];
    size_t count;
} hn_by_step;

typedef enum hn_shortlist_limit {
    HN_SHORTLIST_TAILS,          // A label is listed if its hn_shortlist_tail is above this.
    HN_SHORTLIST_NO_IMAGE_TAILS, // The same for a description.
    HN_SHORTLIST_FLOORS,         // In place of the first: if its probability reaches this.
    HN_SHORTLIST_LIMITS,
} hn_shortlist_limit;

extern const char *const hn_shortlist_limit_names[HN_SHORTLIST_LIMITS];

typedef struct hn_shortlist {
    double coverage; // 0 for no shortlist.
    hn_by_step limits[HN_SHORTLIST_LIMITS];
} hn_shortlist;

bool hn_shortlist_is_tuned(const hn_shortlist *shortlist);

// Coverage is measured on known labels, and says nothing of a case that seems to be none of them.
bool hn_shortlist_applies(const hunch_session *session);

// The probability of a label and of all that rank below it, made larger the more doubt the image
// leaves. A poor image is more often wrong than it knows, and a clear one less.
double hn_shortlist_tail(const hunch_session *session, size_t label);

// How many labels hunch_session_top puts before this one. HUNCH_NOT_FOUND if it is not allowed.
size_t hn_session_rank(const hunch_session *session, size_t label);

#endif
