// Simulated people, who spoil a table's answers.
#ifndef HUNCH_POLICY_STUDY_PEOPLE_H
#define HUNCH_POLICY_STUDY_PEOPLE_H

#include "policy/study/table.h"

typedef struct hn_people {
    double wrong;  // The chance of flipping each option of an `any`, or else of another option.
    double unsure; // The chance of "cannot tell".
    uint64_t seed;
} hn_people;

// Gives copies of the table's cases with these people's answers, which depend only on the seed and
// the case's id and line. They live as long as the table.
hunch_status hn_simulate_people(hn_table *table, hn_people people, const hn_case **cases,
                                hunch_error *error);

#endif
