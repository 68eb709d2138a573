// What a model file holds beside its networks: its default policy and its known answer.
#ifndef HUNCH_QUANT_PACK_H
#define HUNCH_QUANT_PACK_H

#include "core/model/model.h"

// Checks the policy file against the model, which then carries it.
hunch_status hn_carry_policy(hunch_model *model, const char *path, hunch_error *error);

hunch_status hn_add_known_answer(hunch_model *model, size_t threads, hunch_error *error);

typedef struct hn_pack_request {
    const char *policy;   // NULL for the model's own.
    const char *manifest; // One to take the subject from, or NULL. See quant/subject.h.
    const char *output;
} hn_pack_request;

// Writes an open model again, with the same networks. Its records hold for the new file too.
// Afterwards the model is fit only to be freed.
hunch_status hn_pack(hunch_model *model, hn_pack_request request, hunch_error *error);

#endif
