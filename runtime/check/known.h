// A network's known answer: what it gives for a picture that needs no file.
#ifndef HUNCH_RUNTIME_CHECK_KNOWN_H
#define HUNCH_RUNTIME_CHECK_KNOWN_H

#include "core/model/model.h"
#include "runtime/program.h"

// Sets `known`, in the model's arena, unless the outputs for the picture are not finite.
hunch_status hn_known_answer_make(hunch_model *model, hn_network network, hn_program *program,
                                  hn_known_answer *known, hunch_error *error);

// Audits a run on the picture, and compares its outputs with the known answer if there is one.
hunch_status hn_known_answer_check(hn_network network, hn_known_answer known, hn_program *program,
                                   hunch_error *error);

#endif
