// The inside of hunch_answer_parse and hunch_answer_parse_json.
#ifndef HUNCH_POLICY_TEXT_ANSWER_H
#define HUNCH_POLICY_TEXT_ANSWER_H

#include <jansson.h>

#include "hunch/text.h"

typedef size_t hn_option_finder(const hunch_question *question, const char *word,
                                hunch_error *error);

// The option with this id or text, a grade's with this level, or yes_no's for y, true, 1 and their
// opposites. Otherwise HUNCH_NOT_FOUND, with a message that suggests the nearest id.
hn_option_finder hn_find_option;

// Takes a certainty off either end of trimmed text, unless an option has that name.
hunch_certainty hn_take_certainty(const hunch_question *question, hn_option_finder *find,
                                  char **text);

// Overwrites `text`. A program that numbers the options passes a finder of its own.
hunch_status hn_answer_from_text(const hunch_question *question, char *text, hn_option_finder *find,
                                 hunch_answer *answer, hunch_error *error);

hunch_status hn_answer_from_json(const hunch_question *question, const json_t *object,
                                 hunch_answer *answer, hunch_error *error);

#endif
