// A model file, through to running it. The input is its header, a zero byte and its tensors, and
// gets the length and the checksum that take it past the first checks.
#include "core/model/format.h"
#include "tests/fuzz/support.h"

static hn_bytes assemble(const uint8_t *data, size_t size) {
    const size_t text = strnlen((const char *)data, size);
    const size_t tensors = size - text - (text < size);
    const uint64_t header = (HN_HEADER_AT + text) / 64 * 64 + 64 - HN_HEADER_AT;
    hn_bytes file = {.size = HN_HEADER_AT + header + tensors};
    FUZZ_ASSERT((file.data = malloc(file.size)));
    memcpy(file.data, &header, sizeof header);
    memset(mempcpy(file.data + HN_HEADER_AT, data, text), ' ', header - text);
    memcpy(file.data + HN_HEADER_AT + header, data + size - tensors, tensors);
    char checksum[HN_CHECKSUM_DIGITS + 1];
    hn_format_checksum(file.data, file.size, checksum);
    memcpy(file.data + HN_CHECKSUM_AT, checksum, HN_CHECKSUM_DIGITS);
    return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    // First from the heap, whose bounds the sanitizer knows, as it does not a mapping's.
    const hn_bytes file = assemble(data, size);
    fuzz_ok(hn_model_check_bytes((hn_mapping){data, size}, &fuzz_error));
    hunch_model *model = NULL;
    if (fuzz_ok(hn_model_check_bytes((hn_mapping){file.data, file.size}, &fuzz_error))) {
        const char *path = fuzz_write("input.hunch", file.data, file.size);
        FUZZ_ASSERT(hunch_model_open(path, &model, NULL) == HUNCH_OK);
        fuzz_use_model(model);
    }
    hunch_model_free(model);
    free(file.data);
    return 0;
}
