// What a model file holds beside its networks: its default policy and its known answer.
#ifndef HUNCH_QUANT_PACK_H
#define HUNCH_QUANT_PACK_H

#include "core/model/model.h"

hunch_status hn_add_known_answer(hunch_model *model, size_t threads, hunch_error *error);

typedef struct hn_pack_request {
    const char *policy;   // NULL for the model's own.
    const char *manifest; // One to take the scope from, or NULL. See quant/scope.h.
    const char *output;
} hn_pack_request;

// Writes an open model again, with the same networks. Its records hold for the new file too.
// Afterwards the model is fit only to be freed.
hunch_status hn_pack(hunch_model *model, hn_pack_request request, hunch_error *error);

#endif
