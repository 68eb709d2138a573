#include "tools/common/dicom/attributes.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "runtime/image/format.h"
#include "runtime/image/program.h"
#include "tools/common/folder_files.h"

// On success the result follows an hn_reply in `output`, which the caller unmaps.
static hunch_status call(const char *verb, const void *data, size_t size, hn_mapping *output,
                         hunch_error *error) {
    hn_decoder_program program = hn_dicom_program;
    program.verb = verb;
    program.reply_size = sizeof(hn_reply);
    hn_arena scratch = {0};
    const hunch_status status =
        hn_decoder_program_run(&program, (hn_input){data, size, size}, &scratch, output, error);
    hn_arena_free(&scratch);
    return status;
}

hunch_status hn_dicom_identify(const hunch_image *image, json_t **attributes, hunch_error *error) {
    *attributes = NULL;
    if (!hn_is_dicom(image->data, image->size)) {
        return HUNCH_OK;
    }
    hn_mapping output = {0};
    hunch_status status = call("identify", image->data, image->size, &output, error);
    if (status == HUNCH_OK) {
        status = hn_json_parse((const char *)output.data + sizeof(hn_reply),
                               output.size - sizeof(hn_reply), attributes, error);
    }
    hn_file_unmap(&output);
    return hn_within(hn_image_name(image), status, error);
}

json_t *hn_dicom_identify_in(int directory, const char *name) {
    unsigned char opening[256];
    const int file = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    const ssize_t count = file < 0 ? 0 : read(file, opening, sizeof opening);
    close(file);
    json_t *attributes = NULL;
    hn_bytes bytes = {0};
    if (count > 0 && hn_is_dicom(opening, (size_t)count) &&
        hn_folder_file_read(directory, name, &bytes, NULL) == HUNCH_OK) {
        hn_dicom_identify(&(hunch_image){.data = bytes.data, .size = bytes.size}, &attributes,
                          NULL);
    }
    free(bytes.data);
    return attributes;
}

bool hn_dicom_same_study(const json_t *a, const json_t *b) {
    const char *study = hn_dicom_value(a, "StudyInstanceUID");
    return *study && strcmp(study, hn_dicom_value(b, "StudyInstanceUID")) == 0 &&
           strcmp(hn_dicom_value(a, "PatientID"), hn_dicom_value(b, "PatientID")) == 0;
}

static hunch_status write_file(FILE *stream, const void *context, hunch_error *error) {
    const hn_mapping *output = context;
    (void)error;
    fchmod(fileno(stream), S_IRUSR | S_IWUSR);
    fwrite(output->data + sizeof(hn_reply), 1, output->size - sizeof(hn_reply), stream);
    return HUNCH_OK;
}

hunch_status hn_dicom_write(const char *path, json_t *attributes, const hunch_pixels *pixels,
                            hunch_error *error) {
    char *text = hn_json_write(attributes, JSON_COMPACT);
    json_decref(attributes);
    const size_t length = text ? strlen(text) + 1 : 0;
    const size_t bytes = pixels ? pixels->height * pixels->stride : 0;
    char *request = text ? realloc(text, length + bytes) : NULL;
    if (!request) {
        free(text);
        return hn_out_of_memory(error);
    }
    if (pixels) {
        memcpy(request + length, pixels->data, bytes);
    }
    hn_mapping output = {0};
    hunch_status status =
        hn_within(path, call("encode", request, length + bytes, &output, error), error);
    free(request);
    status = status == HUNCH_OK ? hn_file_replace(path, write_file, &output, error) : status;
    hn_file_unmap(&output);
    return status;
}

// A UUID of version 8, in decimal under the root 2.25 (PS3.5 B.2).
hn_uid hn_uid_of(const char *seed, const char *purpose) {
    const XXH128_hash_t hash =
        XXH3_128bits_withSeed(purpose, strlen(purpose), XXH3_64bits(seed, strlen(seed)));
    const XXH128_hash_t own = XXH3_128bits(seed, strlen(seed));
    const uint64_t high = ((hash.high64 ^ own.high64) & ~UINT64_C(0xf000)) | 0x8000;
    const uint64_t low = (hash.low64 ^ own.low64) >> 2 | UINT64_C(1) << 63;
    char digits[40] = "";
    char *first = digits + sizeof digits - 1;
    for (__uint128_t rest = (__uint128_t)high << 64 | low; rest > 0; rest /= 10) {
        *--first = (char)('0' + rest % 10);
    }
    hn_uid uid;
    snprintf(uid.text, sizeof uid.text, "2.25.%s", first);
    return uid;
}
