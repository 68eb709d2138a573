// A manifest, through conversion to running the result. What follows a zero byte is labels.txt.
#include "quant/convert.h"
#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const size_t text = strnlen((const char *)data, size);
    const size_t labels = size - text - (text < size);
    if (fuzz_has_path(data, text)) {
        return 0;
    }
    fuzz_write("classes/labels.txt", data + size - labels, labels);
    const hn_convert_request request = {.manifest = fuzz_write("classes/input.yaml", data, text),
                                        .output = "/dev/null",
                                        .precision = HN_PRECISION_FP32,
                                        .threads = 1};
    hn_conversion conversion;
    if (fuzz_ok(hn_convert(&request, &conversion, &fuzz_error))) {
        fuzz_use_model(conversion.model);
        hunch_model_free(conversion.model);
    }
    return 0;
}
