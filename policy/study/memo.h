// One case's figures for each set of answers, computed once.
//
// Different weights mostly ask the same questions in other orders, so tuning meets each set many
// times. The memo stands in for a session, and brings the real one up to date only for a figure
// that it lacks.
#ifndef HUNCH_POLICY_STUDY_MEMO_H
#define HUNCH_POLICY_STUDY_MEMO_H

#include "policy/study/study.h"

typedef struct hn_memo {
    const hn_study *study;
    size_t thread;

    size_t *asked; // [questions] In order.
    size_t depth;  // How many have been.
    bool *is_open; // [questions]
    double *cpu;   // [questions]

    uint64_t key;    // Stands for the case and the set of questions asked.
    size_t slots;    // A power of two. A set takes over its slot from any other.
    uint64_t *keys;  // [slots]
    double *figures; // For each slot, each CIS and then the marks. NaN until computed.
} hn_memo;

// Uses that thread's player.
hunch_status hn_memo_create(const hn_study *study, size_t thread, hn_arena *arena, hn_memo *memo,
                            hunch_error *error);

void hn_memo_start(hn_memo *memo, size_t index);
void hn_memo_ask(hn_memo *memo, size_t question);
void hn_memo_undo(hn_memo *memo);

// An open question's CIS, in the form that the player's policy has.
double hn_memo_cis(hn_memo *memo, size_t question);

void hn_memo_mark(hn_memo *memo, float *marks);

#endif
