// A session's prediction, as predict and ask both show it.
#ifndef HUNCH_TOOLS_HUNCH_CASE_PREDICTION_H
#define HUNCH_TOOLS_HUNCH_CASE_PREDICTION_H

#include "core/text/text.h"
#include "policy/text/describe.h"
#include "tools/hunch/inputs.h"

// A whole percentage. Only a certainty is called 0% or 100%.
hn_number_text cli_percent(double probability);

// Prints the label and its probability, or a regressed value.
void cli_print_prediction(const hunch_model *model, hunch_prediction prediction);

// Prints the policy's decision and its grounds, or without a threshold the prediction.
void cli_print_result(const cli_inputs *inputs);

// Warns of a decision that is given while a question still stands.
void cli_print_caveat(const cli_inputs *inputs);

// These do nothing for a model without a notice. The first prints a blank line before it.
void cli_print_notice(const hunch_model *model);
void cli_json_add_notice(json_t **object, const hunch_model *model);

// Prints a line with a bar for each of the leading labels, or the line of a regressed value, and
// a warning if the case is unfamiliar or excluded.
void cli_print_leaders(const cli_inputs *inputs);

// Prints a line, if the policy has a shortlist.
void cli_print_shortlist(const cli_inputs *inputs);

// Adds the session's result and ranking to an object, and any "notice". A decision and a shortlist
// are left out where there is none.
void cli_json_add_leaders(json_t **object, const cli_inputs *inputs);

#endif
