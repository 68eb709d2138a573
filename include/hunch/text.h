// Answers from text, and a case as JSON. Every program of Hunch's reads and writes them with these.
#ifndef HUNCH_TEXT_H
#define HUNCH_TEXT_H

#include "hunch/session.h"

// An answer as a person types it: "black, white", "yes", "2", "none" or "cannot tell", perhaps with
// "guessing", "probably" or "definitely" at either end. An option goes by its id or its text.
HUNCH_API hunch_status hunch_answer_parse(const hunch_question *question, const char *text,
                                          hunch_answer *answer, hunch_error *error);

// An answer as a program sends it: {"answer": ["black"], "certainty": "probably"}. [] is none, and
// null is cannot tell. One option needs no list, and may be true, false or a grade's level. Other
// keys are ignored, so a step of a record will do.
HUNCH_API hunch_status hunch_answer_parse_json(const hunch_question *question, const char *json,
                                               hunch_answer *answer, hunch_error *error);

// The keys of a description. docs/asking.md and docs/records.md say what each holds.
typedef enum hunch_part {
    HUNCH_PART_RESULT = 1 << 0,   // label, probability, decision, cuts, provisional, familiarity,
                                  // unfamiliar, excluded. If the case has them: present, labels,
                                  // findings, suspected, critical
    HUNCH_PART_STEPS = 1 << 1,    // spent, budget, steps
    HUNCH_PART_RANKING = 1 << 2,  // top, shortlist
    HUNCH_PART_NEXT = 1 << 3,     // next, stop
    HUNCH_PART_CONCEPTS = 1 << 4, // concepts
    HUNCH_PART_REASONS = 1 << 5,  // runner_up, reasons
    HUNCH_PART_FLIP = 1 << 6,     // flip
    HUNCH_PART_SUBJECT = 1 << 7,  // region, visible, where, views: each if the case has it
    HUNCH_PART_RECORD = 1 << 8, // Those of an unfinished record, which hunch_session_resume takes.
} hunch_part;

// Gives one line of JSON, with the keys of each hunch_part in `parts`.
HUNCH_API hunch_status hunch_session_describe(hunch_session *session, unsigned parts, char **json,
                                              hunch_error *error);

// Accepts NULL.
HUNCH_API void hunch_text_free(char *json);

#endif
