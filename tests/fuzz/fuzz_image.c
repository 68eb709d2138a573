// A JPEG or PNG file, with its metadata, to a small picture and a fingerprint.
#include "runtime/image/image.h"
#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const hunch_image image = {.data = size ? data : (const uint8_t *)"", .size = size};
    hn_image_job job = {.image = &image, .bounds = {16, 16}};
    if (fuzz_ok(hn_image_decode(&job, &fuzz_error)) &&
        fuzz_ok(hn_image_resize(&job, &fuzz_error))) {
        fuzz_ok(hunch_image_fingerprint(&image, (char[17]){0}, &fuzz_error));
    }
    hn_arena_free(&job.arena);
    return 0;
}
