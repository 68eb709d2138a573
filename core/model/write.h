// Writing a model file.
#ifndef HUNCH_CORE_MODEL_WRITE_H
#define HUNCH_CORE_MODEL_WRITE_H

#include "core/graph/graph.h"
#include "core/model/model.h"

// Fails unless `path` is new or holds a model. The inputs are many, and name one another: graphs,
// weights, labels, tables and images. Replacing only a model keeps them all safe.
hunch_status hn_check_model_output(const char *path, hunch_error *error);

// The same model always gives the same bytes. A failure leaves any old file whole.
hunch_status hn_model_write(const hunch_model *model, const char *path, size_t *size,
                            hunch_error *error);

// describe.c: the JSON in the file's metadata. NULL if memory runs out or text is not UTF-8.
struct json_t *hn_describe_model(const hunch_model *model);
struct json_t *hn_describe_graph(const hn_graph *graph);
struct json_t *hn_describe_sizes(const size_t *values, size_t count);

#endif
