// PNG through libpng. Samples are taken as stored: like Pillow, this ignores gamma and profiles.
#include <png.h>
#include <stdlib.h>

#include "runtime/image/format.h"
#include "runtime/image/metadata.h"
#include "runtime/image/samples.h"

// After the signature, each chunk is: length (4 bytes), type (4), data (length), CRC (4).
enum {
    SIGNATURE_SIZE = 8,
    CHUNK_OVERHEAD = 12
};

typedef struct decoder {
    png_structp png;
    png_infop info;
    const unsigned char *next;
    size_t left;
    hn_picture spare; // Room for a row outside the window.
    hn_depth depth;
    bool out_of_memory;
    hunch_status status;
    hunch_error *error;
} decoder;

static png_voidp allocate(png_structp png, png_alloc_size_t size) {
    decoder *d = png_get_mem_ptr(png);
    void *memory = malloc(size);
    d->out_of_memory |= !memory;
    return memory;
}

static void on_error(png_structp png, png_const_charp message) {
    decoder *d = png_get_error_ptr(png);
    d->status = d->out_of_memory ? hn_out_of_memory(d->error)
                                 : hn_invalid(d->error, "the PNG image is damaged: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

static void read_bytes(png_structp png, png_bytep to, size_t count) {
    decoder *d = png_get_io_ptr(png);
    if (count > d->left) {
        png_error(png, "it ends early");
    }
    memcpy(to, d->next, count);
    d->next += count;
    d->left -= count;
}

// The plan needs the orientation first, but it may come after the pixels. So look ahead.
static hunch_status survey_chunks(const unsigned char *data, size_t size, hn_photo_facts *facts,
                                  hunch_error *error) {
    hn_png_chunks chunks = {0};
    for (size_t at = SIGNATURE_SIZE; at + CHUNK_OVERHEAD <= size;) {
        const size_t length = png_get_uint_32(data + at);
        const unsigned char *type = data + at + 4;
        if (length > size - at - CHUNK_OVERHEAD) {
            break;
        }
        if (memcmp(type, "IEND", 4) == 0) {
            return hn_png_facts(&chunks, facts, error);
        }
        hn_png_note_chunk(&chunks, (const char *)type, (hn_chunk){type + 4, length});
        at += CHUNK_OVERHEAD + length;
    }
    return hn_invalid(error, "the PNG image is truncated");
}

static void read_row(decoder *d, unsigned char *data) {
    hn_picture row = d->spare;
    row.data = data;
    png_read_row(d->png, data, NULL);
    hn_depth_note(&d->depth, row);
}

static void read_rows(void *context, hn_picture rows) {
    for (size_t y = 0; y < rows.height; y++) {
        read_row(context, hn_picture_at(rows, 0, y));
    }
    hn_picture_lay_on_white(rows, false);
}

static void skip_rows(decoder *d, size_t count) {
    for (size_t y = 0; y < count; y++) {
        read_row(d, d->spare.data);
    }
}

// Every pass adds to rows all over the image, so the whole window is held.
static hunch_status read_interlaced(decoder *d, hn_image_job *job, hn_picture rows, int passes) {
    const hunch_region window = job->plan.window;
    rows.height = window.height;
    HN_TRY(hn_image_check_memory(rows.height * (size_t)rows.y_step, "interlaced PNG", d->error));
    HN_TRY(HN_ALLOC(&job->arena, rows.data, rows.height * (size_t)rows.y_step, d->error));
    for (int pass = 0; pass < passes; pass++) {
        skip_rows(d, window.y);
        for (size_t y = 0; y < rows.height; y++) {
            read_row(d, hn_picture_at(rows, 0, y));
        }
        skip_rows(d, png_get_image_height(d->png, d->info) - window.y - window.height);
    }
    job->picture = hn_picture_cut(rows, (hunch_region){window.x, 0, window.width, window.height});
    hn_picture_lay_on_white(job->picture, false);
    return job->fingerprint ? hn_fingerprint_add(job->fingerprint, job->picture, 0, 16, d->error)
                            : HUNCH_OK;
}

// Keeps only the window's rows, but reads all, since the checksums come last.
static hunch_status read_window(decoder *d, hn_image_job *job) {
    png_set_expand(d->png); // To 8 or 16 bits of grey or RGB, with alpha if any is transparent.
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) {
        png_set_swap(d->png);
    }
    const int passes = png_set_interlace_handling(d->png);
    png_read_update_info(d->png, d->info);

    const hunch_region window = job->plan.window;
    const size_t samples = png_get_channels(d->png, d->info);
    const size_t sample_size = png_get_bit_depth(d->png, d->info) / 8;
    const hn_picture layout = {.width = png_get_image_width(d->png, d->info),
                               .x_step = (ptrdiff_t)(samples * sample_size),
                               .y_step = (ptrdiff_t)png_get_rowbytes(d->png, d->info),
                               .channels = samples < 3 ? 1 : 3,
                               .sample_size = sample_size};
    d->spare = layout;
    d->spare.height = 1;
    HN_TRY(HN_ALLOC(&job->arena, d->spare.data, (size_t)layout.y_step, d->error));
    if (passes > 1) {
        HN_TRY(read_interlaced(d, job, layout, passes));
    } else {
        skip_rows(d, window.y);
        HN_TRY(hn_image_read_rows(job, (hn_row_source){read_rows, d, layout, window.x}, d->error));
        skip_rows(d, png_get_image_height(d->png, d->info) - window.y - window.height);
    }
    png_read_end(d->png, NULL);
    hn_depth_stretch(d->depth, job->picture);
    return HUNCH_OK;
}

static hunch_status decode(decoder *d, hn_image_job *job) {
    HN_TRY(survey_chunks(d->next, d->left, &job->facts, d->error));
    hn_image_header header = {.orientation = job->facts.orientation};
    png_set_read_fn(d->png, d, read_bytes);
    png_set_user_limits(d->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); // The plan applies Hunch's own.
    png_set_keep_unknown_chunks(d->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); // All but the pixels'.
    png_read_info(d->png, d->info);
    header.width = png_get_image_width(d->png, d->info);
    header.height = png_get_image_height(d->png, d->info);
    HN_TRY(hn_image_plan(job, header, d->error));
    return read_window(d, job);
}

// Apart from its caller, so that no local variable changes between setjmp and longjmp.
static hunch_status try_decode(decoder *d, hn_image_job *job) {
    if (setjmp(png_jmpbuf(d->png))) {
        return d->status;
    }
    return decode(d, job);
}

hunch_status hn_png_decode(const unsigned char *data, size_t size, hn_image_job *job,
                           hunch_error *error) {
    decoder d = {.next = data, .left = size, .error = error};
    d.png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &d, on_error, on_warning, &d, allocate,
                                     NULL);
    d.info = png_create_info_struct(d.png);
    const hunch_status status = d.info ? try_decode(&d, job) : hn_out_of_memory(error);
    png_destroy_read_struct(&d.png, &d.info, NULL);
    return status;
}

hunch_status hn_png_write(FILE *stream, const void *pixels, hunch_error *error) {
    const hunch_pixels *from = pixels;
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)from->width,
                     .height = (png_uint_32)from->height,
                     .format =
                         from->format == HUNCH_PIXELS_GREY8 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB,
                     .flags = PNG_IMAGE_FLAG_FAST};
    const bool written = png_image_write_to_stdio(&png, stream, 0, from->data, 0, NULL);
    return written || ferror(stream) ? HUNCH_OK : hn_out_of_memory(error);
}
