// The .hunch file, as its reader and its writer both know it. docs/model-format.md has the JSON.
//
//     0         8                              37         53            8 + N
//     | N (u64) | {"__metadata__":{"checksum":" | 16 hex   | ", ... }    | tensors |
//                                                          '---- hashed, with N as the seed
//
// This is safetensors: N bytes of JSON, then tensors with no gaps. Everything is little-endian.
#ifndef HUNCH_CORE_MODEL_FORMAT_H
#define HUNCH_CORE_MODEL_FORMAT_H

#include <jansson.h>

#include "core/graph/graph.h"
#include "core/model/model.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tensors are used where they lie");

#define HN_FILE_OPENING "{\"__metadata__\":{\"checksum\":\""

enum {
    HN_HEADER_AT = 8,
    HN_CHECKSUM_AT = HN_HEADER_AT + sizeof HN_FILE_OPENING - 1,
    HN_CHECKSUM_DIGITS = 16,
    HN_HASHED_FROM = HN_CHECKSUM_AT + HN_CHECKSUM_DIGITS,
};

#define HN_MAX_FILE_SIZE (2000 * HN_MIB)
#define HN_MAX_HEADER_SIZE (32 * HN_MIB)

// Whether a file begins as a model does.
bool hn_format_is_model(hn_mapping file);

// The checksum that a file of at least HN_HASHED_FROM bytes should hold.
void hn_format_checksum(const unsigned char *file, size_t size,
                        char checksum[HN_CHECKSUM_DIGITS + 1]);

extern const char *const hn_type_names[HN_TYPE_COUNT];  // In the graph.
extern const char *const hn_dtype_names[HN_TYPE_COUNT]; // In safetensors.

// A member of a structure, by its name in the file.
typedef struct hn_field {
    const char *name;
    size_t offset;
    size_t count;   // Of values, where the member is an array of size_t,
    size_t omitted; // and what those left off the end stand for.
} hn_field;

extern const hn_field hn_attribute_fields[7]; // Of hn_attributes.
extern const hn_field hn_optional_fields[18]; // Of a model. Each is an hn_floats, and a tensor.
extern const hn_field hn_file_fields[3];      // Of a model. Each is an hn_mapping, and a tensor.

// A file that is being read: its parsed header, and the bytes that the tensors lie in.
typedef struct hn_container {
    json_t *header;
    const unsigned char *data;
    size_t size;
} hn_container;

// Checks the file's opening, version and checksum. On success, release `container->header`.
hunch_status hn_container_open(hn_mapping file, hn_container *container, hunch_error *error);

// Parses the JSON that a key of the metadata holds. Gives NULL if there is no such key.
hunch_status hn_container_json(const hn_container *container, const char *key, json_t **json,
                               hunch_error *error);

// Fills in the type, shape and data of a constant. Its floats, if it has any, are finite.
hunch_status hn_container_tensor(const hn_container *container, const char *name, hn_node *constant,
                                 hunch_error *error);

// Reads an array of at most `capacity` whole numbers. Returns how many, or SIZE_MAX if it is not
// one.
size_t hn_json_sizes(const json_t *array, size_t *values, size_t capacity);

// Builds the graph that `nodes` describes. Its constants are the tensors `part`.INDEX.
hunch_status hn_graph_read(const hn_container *container, const char *part, json_t *nodes,
                           hn_arena *arena, hn_graph *graph, hunch_error *error);

// Whether these bytes would open as a model.
hunch_status hn_model_check_bytes(hn_mapping file, hunch_error *error);

#endif
