// Image formats. Each is one file with a decoder, and one row of the table in format.c.
#ifndef HUNCH_RUNTIME_IMAGE_FORMAT_H
#define HUNCH_RUNTIME_IMAGE_FORMAT_H

#include "runtime/image/image.h"

// A decoder reads the header, calls hn_image_plan, and sets the job's picture to the plan's window,
// in memory from the job's arena. It need decode nothing else, but must refuse a truncated file.
typedef hunch_status hn_decoder(const unsigned char *data, size_t size, hn_image_job *job,
                                hunch_error *error);

static inline hunch_status hn_image_plan(hn_image_job *job, hn_image_header header,
                                         hunch_error *error) {
    const hn_goal goal = {job->preprocessing, job->bounds, .crops_region = job->first_framing};
    return hn_plan_make(header, job->image, goal, &job->arena, &job->plan, error);
}

// Fills `rows` with the window's next rows.
typedef void hn_row_reader(void *decoder, hn_picture rows);

// How a decoder gives its rows, from the top of the window down.
typedef struct hn_row_source {
    hn_row_reader *read;
    void *decoder;
    hn_picture layout; // With no data or height. `y_step` is the size of a row as it is decoded,
    size_t left;       // which has this many pixels before the window's.
} hn_row_source;

// Sets the job's picture from the rows, and holds only a band of a large image at a time. The
// reader may leave by longjmp.
hunch_status hn_image_read_rows(hn_image_job *job, hn_row_source source, hunch_error *error);

// The same for an image that is all in memory, but will not stay there.
hunch_status hn_image_copy_rows(hn_image_job *job, hn_picture whole, hunch_error *error);

// For an image whose rows do not come in order: fails if this machine could not hold these bytes.
hunch_status hn_image_check_memory(size_t size, const char *what, hunch_error *error);

// The result of a job with such a window, as yet black.
hunch_status hn_image_make_result(hn_image_job *job, hn_picture window, hn_picture *result,
                                  hunch_error *error);

// Turns and resizes the pixels that the plan's axes need, into its place in the result.
hunch_status hn_image_resize_part(const hn_plan *plan, hn_picture stored, hn_picture result,
                                  hunch_error *error);

// Adds a picture's rows to a fingerprint. Of each sample it takes `bits`, from `low_bit` up.
hunch_status hn_fingerprint_add(uint64_t *hash, hn_picture rows, unsigned low_bit, unsigned bits,
                                hunch_error *error);

// Of a JPEG file's segments but its metadata, and of its compressed data.
uint64_t hn_fingerprint_jpeg(const unsigned char *data, size_t size);

hn_decoder hn_decode_by_content; // Picks one of the others.
hn_decoder hn_dicom_decode;
hn_decoder hn_heif_decode;
hn_decoder hn_jpeg_decode;
hn_decoder hn_png_decode;
hn_decoder hn_tiff_decode;
hn_decoder hn_webp_decode;

// Whether a file begins as one of those formats does.
bool hn_has_decoder(const unsigned char *data, size_t size);
bool hn_is_dicom(const unsigned char *data, size_t size);

// As a decoder, but the picture may be a view of the caller's own memory.
hunch_status hn_pixels_decode(const hunch_pixels *pixels, hn_image_job *job, hunch_error *error);

// Checks how a frame is laid out, and gives a view of all of it.
hunch_status hn_pixels_view(const hunch_pixels *pixels, hn_picture *frame, hunch_error *error);

#endif
