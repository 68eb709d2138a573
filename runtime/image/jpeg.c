// JPEG through libjpeg-turbo, which reduces while it decodes and skips what is outside the window.
#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

#include "runtime/image/format.h"
#include "runtime/image/metadata.h"

enum {
    MOST_REDUCTION = 8,
    MOST_SCANS = 100, // Encoders write about 10. Each costs a pass over the image, however short.
    CHROMA_REACH = 4, // Pixels. Upsampled colour is wrong this near the side of what is decoded.
};

typedef struct decoder {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    hn_metadata metadata;
    bool unended; // The file has no end marker.
    jmp_buf escape;
    hunch_status status;
    hunch_error *error;
} decoder;

static hunch_status truncated(hunch_error *error) {
    return hn_invalid(error, "the JPEG image is truncated");
}

static hunch_status explain(j_common_ptr jpeg, hunch_error *error) {
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    switch (jpeg->err->msg_code) {
    case JWRN_JPEG_EOF:
        return truncated(error);
    case JERR_OUT_OF_MEMORY:
        return hn_out_of_memory(error);
    case JERR_IMAGE_TOO_BIG:
        return hn_fail(error, HUNCH_ERROR_LIMIT, "the JPEG image is past a limit: %s", message);
    case JERR_BAD_PRECISION:
    case JERR_SOF_UNSUPPORTED:
    case JERR_CONVERSION_NOTIMPL:
        return hn_unsupported(error, "this kind of JPEG image cannot be read: %s", message);
    default:
        return hn_invalid(error, "the JPEG image is damaged: %s", message);
    }
}

static void on_error(j_common_ptr jpeg) {
    decoder *d = jpeg->client_data;
    const int code = jpeg->err->msg_code;
    const bool ran_out = d->unended && (code == JWRN_HIT_MARKER || code == JWRN_MUST_RESYNC);
    d->status = ran_out ? truncated(d->error) : explain(jpeg, d->error);
    longjmp(d->escape, 1);
}

// libjpeg only warns where it makes pixels up. Its other warnings are for harmless quirks.
static void on_message(j_common_ptr jpeg, int level) {
    const decoder *d = jpeg->client_data;
    const int code = jpeg->err->msg_code;
    if (level < 0 && !(d->unended && code == JWRN_JPEG_EOF) && code != JWRN_EXTRANEOUS_DATA &&
        code != JWRN_JFIF_MAJOR && code != JWRN_ADOBE_XFORM && code != JWRN_NOT_SEQUENTIAL) {
        on_error(jpeg);
    }
}

static void on_progress(j_common_ptr jpeg) {
    decoder *d = jpeg->client_data;
    if (d->jpeg.input_scan_number > MOST_SCANS) {
        d->status = hn_fail(d->error, HUNCH_ERROR_LIMIT,
                            "the JPEG image is past the limit of %d scans", MOST_SCANS);
        longjmp(d->escape, 1);
    }
}

static void note_if_marked(hn_chunk segment, const char *mark, size_t size, hn_chunk *noted) {
    if (!noted->data && segment.size > size && memcmp(segment.data, mark, size) == 0) {
        *noted = segment;
    }
}

// Notes the first EXIF and XMP segments. A segment begins with its length, which counts itself.
static boolean on_app1(j_decompress_ptr jpeg) {
    static const char xmp_mark[] = "http://ns.adobe.com/xap/1.0/";
    decoder *d = jpeg->client_data;
    const unsigned char *start = jpeg->src->next_input_byte;
    const size_t left = jpeg->src->bytes_in_buffer;
    const size_t length = left < 2 ? 2 : (size_t)start[0] << 8 | start[1];
    if (length > 2 && length <= left) {
        const hn_chunk segment = {start + 2, length - 2};
        note_if_marked(segment, HN_EXIF_MARK, sizeof HN_EXIF_MARK, &d->metadata.exif);
        note_if_marked(segment, xmp_mark, sizeof xmp_mark, &d->metadata.xmp);
    }
    jpeg->src->skip_input_data(jpeg, (long)length);
    return TRUE;
}

// Decoding stops at the foot of the window, so it would not notice a file cut off below that.
// Compressed data never holds this marker, and it is nearly always the last two bytes.
static bool has_end_marker(const struct jpeg_source_mgr *rest) {
    for (size_t end = rest->bytes_in_buffer; end >= 2; end--) {
        if (rest->next_input_byte[end - 1] == JPEG_EOI && rest->next_input_byte[end - 2] == 0xff) {
            return true;
        }
    }
    return false;
}

// Cameras pad a frame with zeros, and so does a download that stopped. Zeros decode as blocks, so
// they must go before the blocks are counted. One may be the image's own.
static void drop_padding(struct jpeg_source_mgr *rest) {
    while (rest->bytes_in_buffer >= 2 && !rest->next_input_byte[rest->bytes_in_buffer - 1] &&
           !rest->next_input_byte[rest->bytes_in_buffer - 2]) {
        rest->bytes_in_buffer--;
    }
}

// Without an end marker, only decoding to the foot shows that every block and scan is there.
static hunch_status check_complete(j_decompress_ptr jpeg, hn_arena *arena, hunch_error *error) {
    JSAMPROW row = NULL;
    HN_TRY(HN_ALLOC(arena, row, (size_t)jpeg->output_width * jpeg->output_components, error));
    while (jpeg->output_scanline < jpeg->output_height) {
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    bool complete = !jpeg->arith_code; // That decoder is meant to run past the end of its data.
    for (int c = 0; c < jpeg->num_components; c++) {
        complete &= jpeg->comp_info[c].quant_table != NULL; // Set by its first scan.
        for (int k = 0; jpeg->progressive_mode && k < DCTSIZE2; k++) {
            complete &= jpeg->coef_bits[c][k] == 0; // The bits that are still to come.
        }
    }
    return complete ? HUNCH_OK : truncated(error);
}

// Adobe's programs store the inks inverted, and Pillow takes every file to be theirs.
static void cmyk_to_rgb(hn_picture picture) {
    for (size_t y = 0; y < picture.height; y++) {
        for (size_t x = 0; x < picture.width; x++) {
            unsigned char *pixel = hn_picture_at(picture, x, y);
            for (size_t c = 0; c < 3; c++) {
                pixel[c] = (unsigned char)((pixel[c] * pixel[3] + 127) / 255);
            }
        }
    }
}

static void read_rows(void *jpeg, hn_picture rows) {
    for (size_t y = 0; y < rows.height; y++) {
        jpeg_read_scanlines(jpeg, &(JSAMPROW){hn_picture_at(rows, 0, y)}, 1);
    }
    if (rows.x_step == 4) {
        cmyk_to_rgb(rows);
    }
}

static hunch_status read_window(j_decompress_ptr jpeg, hn_image_job *job, hunch_error *error) {
    const hunch_region window = job->plan.window;
    const size_t right = window.x + window.width + CHROMA_REACH;
    JDIMENSION left = window.x > CHROMA_REACH ? (JDIMENSION)window.x - CHROMA_REACH : 0;
    JDIMENSION width = (right < jpeg->output_width ? (JDIMENSION)right : jpeg->output_width) - left;
    jpeg_crop_scanline(jpeg, &left, &width); // Moves the left side out to a whole block.

    const size_t components = (size_t)jpeg->output_components;
    const hn_picture layout = {.width = width,
                               .x_step = (ptrdiff_t)components,
                               .y_step = (ptrdiff_t)(width * components),
                               .channels = components == 1 ? 1 : 3,
                               .sample_size = 1};
    jpeg_skip_scanlines(jpeg, (JDIMENSION)window.y);
    return hn_image_read_rows(job, (hn_row_source){read_rows, jpeg, layout, window.x - left},
                              error);
}

// With several scans, libjpeg holds every coefficient until the last.
static size_t bytes_held(j_decompress_ptr jpeg) {
    size_t blocks = 0;
    for (int c = 0; jpeg_has_multiple_scans(jpeg) && c < jpeg->num_components; c++) {
        blocks += (size_t)jpeg->comp_info[c].width_in_blocks * jpeg->comp_info[c].height_in_blocks;
    }
    return blocks * sizeof(JBLOCK);
}

static hunch_status decode(decoder *d, const unsigned char *data, size_t size, hn_image_job *job) {
    j_decompress_ptr jpeg = &d->jpeg;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &d->progress;
    jpeg_mem_src(jpeg, data, size);
    jpeg_set_marker_processor(jpeg, JPEG_APP0 + 1, on_app1);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->out_color_space == JCS_UNKNOWN) {
        return hn_unsupported(d->error, "the JPEG image has %d channels; expected 1, 3 or 4",
                              jpeg->num_components);
    }
    d->unended = !has_end_marker(jpeg->src);
    if (d->unended) {
        drop_padding(jpeg->src);
    }
    hn_image_header header = {
        .width = jpeg->image_width, .height = jpeg->image_height, .most_reduction = MOST_REDUCTION};
    HN_TRY(hn_metadata_read(d->metadata, &job->facts, d->error));
    header.orientation = job->facts.orientation;
    HN_TRY(hn_image_plan(job, header, d->error));
    if (job->fingerprint) {
        *job->fingerprint = hn_fingerprint_jpeg(data, size);
        return HUNCH_OK;
    }
    HN_TRY(hn_image_check_memory(bytes_held(jpeg), "progressive JPEG", d->error));
    jpeg->scale_num = 1;
    jpeg->scale_denom = (unsigned)job->plan.reduction;
    jpeg_start_decompress(jpeg);
    HN_TRY(read_window(jpeg, job, d->error));
    return d->unended ? check_complete(jpeg, &job->arena, d->error) : HUNCH_OK;
}

// Apart from its caller, so that no local variable changes between setjmp and longjmp.
static hunch_status try_decode(decoder *d, const unsigned char *data, size_t size,
                               hn_image_job *job) {
    if (setjmp(d->escape)) {
        return d->status;
    }
    return decode(d, data, size, job);
}

hunch_status hn_jpeg_decode(const unsigned char *data, size_t size, hn_image_job *job,
                            hunch_error *error) {
    decoder d = {.progress.progress_monitor = on_progress, .error = error};
    d.jpeg.client_data = &d;
    d.jpeg.err = jpeg_std_error(&d.errors);
    d.errors.error_exit = on_error;
    d.errors.emit_message = on_message;
    const hunch_status status = try_decode(&d, data, size, job);
    jpeg_destroy_decompress(&d.jpeg);
    return status;
}
