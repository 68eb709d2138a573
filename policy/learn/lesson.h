// One teaching, as its stages share it.
#ifndef HUNCH_POLICY_LEARN_LESSON_H
#define HUNCH_POLICY_LEARN_LESSON_H

#include "core/text/json.h"
#include "hunch/teach.h"
#include "policy/learn/rule.h"

enum {
    HN_MAX_EXAMPLES = 100000,
};

typedef struct hn_lesson {
    const hunch_model *model;
    const hunch_example *examples;
    size_t count;

    // It borrows all that it has in common with the model. Its arena holds the rest, and what
    // follows.
    hunch_model taught;
    hn_specimen *specimens; // [examples]
    hn_row_rule rule;
    float *points; // [examples][concepts] Whitened.
    float *sums;   // [labels][concepts] Of each label's points,
    float *counts; // [labels] and how many those are.
    float *rows;   // [labels] As the rule has them.
} hn_lesson;

// Fails if the model cannot be taught.
hunch_status hn_check_teachable(const hunch_model *model, hunch_error *error);

// labels.c: gives the taught model its labels and catalogue, and each example its specimen.
hunch_status hn_lesson_name(hn_lesson *lesson, hunch_error *error);

// head.c: gives it its clouds, its head and its concept rates.
hunch_status hn_lesson_learn(hn_lesson *lesson, hunch_error *error);

// report.c: what hunch_teach reports. NULL if memory runs out.
json_t *hn_lesson_report(hn_lesson *lesson);

#endif
