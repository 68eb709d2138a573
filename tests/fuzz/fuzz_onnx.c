// An ONNX file, as a backbone and as a head, through conversion to running the result.
#include "quant/convert.h"
#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const manifests[] = {"onnx/as-backbone.yaml", "onnx/as-head.yaml"};
    fuzz_write("onnx/input.onnx", data, size);
    for (size_t i = 0; i < HN_COUNT(manifests); i++) {
        const hn_convert_request request = {.manifest = manifests[i],
                                            .output = "/dev/null",
                                            .precision = (hn_precision)(size % HN_PRECISION_COUNT),
                                            .calibrate = "photos",
                                            .threads = 1};
        hn_conversion conversion;
        if (fuzz_ok(hn_convert(&request, &conversion, &fuzz_error))) {
            fuzz_use_model(conversion.model);
            hunch_model_free(conversion.model);
        }
    }
    return 0;
}
