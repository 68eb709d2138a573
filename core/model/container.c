// The safetensors layer of a model file: header, version, checksum and tensors.
#include <inttypes.h>
#include <string.h>
#ifdef __aarch64__ // As Debian builds the library, it keeps its sums in memory.
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

#include "core/model/format.h"
#include "core/text/json.h"
#include "core/text/text.h"

const char *const hn_type_names[] = {"fp32", "fp16", "int8"};
const char *const hn_dtype_names[] = {"F32", "F16", "I8"};

static uint64_t header_size_of(const unsigned char *file) {
    uint64_t size = 0;
    memcpy(&size, file, sizeof size);
    return size;
}

bool hn_format_is_model(hn_mapping file) {
    return file.size >= HN_HASHED_FROM &&
           memcmp(file.data + HN_HEADER_AT, HN_FILE_OPENING, strlen(HN_FILE_OPENING)) == 0;
}

void hn_format_checksum(const unsigned char *file, size_t size,
                        char checksum[HN_CHECKSUM_DIGITS + 1]) {
    const uint64_t hash =
        XXH3_64bits_withSeed(file + HN_HASHED_FROM, size - HN_HASHED_FROM, header_size_of(file));
    snprintf(checksum, HN_CHECKSUM_DIGITS + 1, "%016" PRIx64, hash);
}

static const char *metadata(const hn_container *container, const char *key) {
    return json_string_value(
        json_object_get(json_object_get(container->header, "__metadata__"), key));
}

static hunch_status check_identity(const hn_container *container, hn_mapping file,
                                   hunch_error *error) {
    const char *text = metadata(container, "hunch_format");
    double version = 0;
    if (!text || !hn_parse_number(text, &version) || version < 1) {
        return hn_invalid(error, "damaged: it states no format version");
    }
    if (version > HN_FORMAT_VERSION) {
        return hn_unsupported(error, "format version %s is newer than Hunch %s reads (version %d)",
                              text, HUNCH_VERSION, HN_FORMAT_VERSION);
    }
    char checksum[HN_CHECKSUM_DIGITS + 1];
    hn_format_checksum(file.data, file.size, checksum);
    if (memcmp(checksum, file.data + HN_CHECKSUM_AT, HN_CHECKSUM_DIGITS) != 0) {
        return hn_invalid(error, "damaged or cut short: its checksum does not match");
    }
    return HUNCH_OK;
}

hunch_status hn_container_open(hn_mapping file, hn_container *container, hunch_error *error) {
    if (!hn_format_is_model(file)) {
        return hn_invalid(error, "not a Hunch model; `hunch convert` makes one from a manifest");
    }
    const uint64_t header_size = header_size_of(file.data);
    if (header_size > file.size - HN_HEADER_AT || header_size > HN_MAX_HEADER_SIZE) {
        return hn_invalid(error, "damaged or cut short: its header does not fit");
    }
    const unsigned char *header = file.data + HN_HEADER_AT;
    *container = (hn_container){
        .data = header + header_size,
        .size = file.size - HN_HEADER_AT - header_size,
    };
    HN_TRY(hn_json_parse((const char *)header, header_size, &container->header, error));
    const hunch_status status = check_identity(container, file, error);
    if (status != HUNCH_OK) {
        json_decref(container->header);
    }
    return status;
}

hunch_status hn_container_json(const hn_container *container, const char *key, json_t **json,
                               hunch_error *error) {
    const char *text = metadata(container, key);
    *json = NULL;
    return text ? hn_within(key, hn_json_parse(text, strlen(text), json, error), error) : HUNCH_OK;
}

size_t hn_json_sizes(const json_t *array, size_t *values, size_t capacity) {
    const size_t count = json_array_size(array);
    if (!json_is_array(array) || count > capacity) {
        return SIZE_MAX;
    }
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(array, i);
        const json_int_t value = json_integer_value(item);
        if (!json_is_integer(item) || value < 0 || value > INT32_MAX) {
            return SIZE_MAX;
        }
        values[i] = (size_t)value;
    }
    return count;
}

hunch_status hn_container_tensor(const hn_container *container, const char *name, hn_node *constant,
                                 hunch_error *error) {
    const json_t *entry = json_object_get(container->header, name);
    const char *dtype = json_string_value(json_object_get(entry, "dtype"));
    const size_t type =
        dtype ? hn_names_find(HN_NAMES(hn_dtype_names, HN_TYPE_COUNT), dtype, "type", NULL)
              : HUNCH_NOT_FOUND;
    hn_shape shape = {0};
    shape.rank = hn_json_sizes(json_object_get(entry, "shape"), shape.dims, HN_MAX_RANK);
    size_t span[2] = {0};
    if (type == HUNCH_NOT_FOUND || shape.rank == SIZE_MAX ||
        hn_json_sizes(json_object_get(entry, "data_offsets"), span, 2) != 2) {
        return hn_invalid(error, "tensor \"%s\" is missing or ill described", name);
    }
    const size_t count = hn_shape_count(shape);
    const size_t size = hn_type_size((hn_type)type);
    if (count > HN_MAX_ELEMENTS || span[1] > container->size || span[0] + count * size != span[1] ||
        (uintptr_t)(container->data + span[0]) % size != 0) {
        return hn_invalid(error, "tensor \"%s\" is out of bounds or misaligned", name);
    }
    constant->format.type = (hn_type)type;
    constant->shape = shape;
    constant->data = container->data + span[0];
    return hn_constant_is_finite(constant)
               ? HUNCH_OK
               : hn_invalid(error, "tensor \"%s\" has values that are not finite", name);
}
