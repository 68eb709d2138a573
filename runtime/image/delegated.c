// Formats that a program in tools/decoders/ turns into a finished picture.
#include "runtime/image/format.h"
#include "runtime/image/program.h"

static hunch_status show(const hn_decoder_program *program, hn_mapping output, hn_image_job *job,
                         hunch_error *error) {
    const hn_picture_reply *r = (const hn_picture_reply *)output.data;
    if (sizeof *r + hn_reply_bytes(&r->head) != output.size ||
        hn_origin_check(&r->facts.origin, NULL) != HUNCH_OK) {
        return hn_decoder_program_astray(program, error);
    }
    job->facts = r->facts;
    const hn_picture whole = hn_reply_picture(&r->head, output.data + sizeof *r);
    HN_TRY(hn_image_plan(
        job, (hn_image_header){whole.width, whole.height, .orientation = r->facts.orientation},
        error));
    return hn_image_copy_rows(job, whole, error);
}

static hunch_status delegate(hn_decoder_program program, const unsigned char *data, size_t size,
                             hn_image_job *job, hunch_error *error) {
    hn_mapping output = {0};
    program.reply_size = sizeof(hn_picture_reply);
    HN_TRY(hn_decoder_program_run(&program, (hn_input){data, size, size}, &job->arena, &output,
                                  error));
    const hunch_status status = show(&program, output, job, error);
    hn_file_unmap(&output);
    return status;
}

#define DELEGATED(decoder, ...)                                                                    \
    hunch_status decoder(const unsigned char *data, size_t size, hn_image_job *job,                \
                         hunch_error *error) {                                                     \
        return delegate((hn_decoder_program){__VA_ARGS__, .verb = NULL}, data, size, job, error);  \
    }

DELEGATED(hn_heif_decode, "hunch-heif", "HUNCH_HEIF_PROGRAM", "HEIC or AVIF image", "libheif")
DELEGATED(hn_tiff_decode, "hunch-tiff", "HUNCH_TIFF_PROGRAM", "TIFF image", "libtiff")
DELEGATED(hn_webp_decode, "hunch-webp", "HUNCH_WEBP_PROGRAM", "WebP image", "libwebp")
