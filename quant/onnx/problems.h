// All that cannot be imported from a file, gathered for one message.
#ifndef HUNCH_QUANT_ONNX_PROBLEMS_H
#define HUNCH_QUANT_ONNX_PROBLEMS_H

#include "quant/onnx/import.h"

// Set it to zeros first.
typedef struct hn_problems {
    struct hn_problem {
        char kind[128];  // The operator's name.
        char cause[256]; // Empty if no use of it is supported.
        const char *node;
        size_t count;
    } list[96];
    size_t count;
} hn_problems;

// The same problem with another node is only counted.
void hn_problems_note(hn_problems *problems, const Onnx__NodeProto *node, const char *remark,
                      const char *cause);

hunch_status hn_problems_report(const hn_problems *problems, hunch_error *error);

#endif
