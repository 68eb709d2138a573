// DICOM. The program in tools/hunch-dicom/ parses and decompresses, and this shows what it found.
#include "core/text/text.h"
#include "runtime/image/format.h"
#include "runtime/image/greyscale.h"
#include "runtime/image/program.h"
#include "runtime/image/scope.h"
#include "runtime/image/shutter.h"

const hn_decoder_program hn_dicom_program = {"hunch-dicom", "HUNCH_DICOM_PROGRAM", "DICOM file",
                                             "GDCM", .reply_size = sizeof(hn_dicom_reply)};

#define ENDS(text) (memchr(text, 0, sizeof(text)) != NULL)

static bool is_sound_lut(const hn_dicom_lut *lut) {
    return !lut->count || (lut->count <= HN_DICOM_MOST_ENTRIES && lut->bits && lut->bits <= 16);
}

static bool is_sound_term(const hn_dicom_term *term) {
    return ENDS(term->plain.text) && ENDS(term->code.text) && ENDS(term->meaning.text);
}

static bool is_sound(const hn_dicom_reply *r, size_t size, size_t file_size) {
    const size_t bytes = hn_reply_bytes(&r->head);
    return (r->place ? r->place + bytes <= file_size : sizeof *r + bytes == size) &&
           r->shutter.corner_count <= HN_DICOM_MOST_CORNERS && is_sound_term(&r->modality) &&
           is_sound_term(&r->body_part) && is_sound_term(&r->view) && ENDS(r->across.text) &&
           ENDS(r->down.text) && ENDS(r->window_function.text) && is_sound_lut(&r->modality_lut) &&
           is_sound_lut(&r->voi_lut);
}

static hn_lut lut_of(const hn_dicom_lut *lut) {
    return (hn_lut){lut->entries, lut->count, lut->first, lut->bits};
}

static hunch_status greyscale_of(const hn_dicom_reply *r, hn_greyscale *greyscale,
                                 hunch_error *error) {
    static const char *const functions[] = {[HN_WINDOW_NONE] = "",
                                            [HN_WINDOW_LINEAR] = "LINEAR",
                                            [HN_WINDOW_LINEAR_EXACT] = "LINEAR_EXACT",
                                            [HN_WINDOW_SIGMOID] = "SIGMOID"};
    const size_t function =
        hn_names_find(HN_NAMES(functions, HN_COUNT(functions)), r->window_function.text, "", NULL);
    if (function == HUNCH_NOT_FOUND) {
        return hn_unsupported(error, "the DICOM file has an unknown VOI LUT Function, \"%s\"",
                              r->window_function.text);
    }
    *greyscale = (hn_greyscale){.bits = r->bits,
                                .low_bit = r->low_bit,
                                .range_bits = r->range_bits,
                                .is_signed = r->is_signed,
                                .first_padding = r->first_padding,
                                .padding_count = r->padding_count,
                                .modality_lut = lut_of(&r->modality_lut),
                                .slope = r->slope,
                                .intercept = r->intercept,
                                .voi_lut = lut_of(&r->voi_lut),
                                .window = {function, r->window_center, r->window_width},
                                .inverted = r->inverted};
    return HUNCH_OK;
}

static hunch_status render(const hn_dicom_reply *r, hn_picture stored, hn_image_job *job,
                           hunch_error *error) {
    const bool unwindowed = job->preprocessing && job->preprocessing->unwindowed;
    const hunch_region window = job->plan.window;
    if (stored.channels == 1) {
        hn_greyscale greyscale;
        HN_TRY(greyscale_of(r, &greyscale, error));
        greyscale.unwindowed = unwindowed;
        HN_TRY(hn_greyscale_apply(&greyscale, stored, window, &job->arena, &job->picture, error));
    } else {
        job->picture = hn_picture_cut(stored, window);
        HN_TRY(hn_picture_alloc(&job->picture, &job->arena, error));
        hn_picture_copy(hn_picture_cut(stored, window), job->picture);
    }
    if (!unwindowed) {
        hn_shutter_apply(&r->shutter, (hn_dicom_point){(int32_t)window.x, (int32_t)window.y},
                         job->picture);
    }
    return HUNCH_OK;
}

static hunch_status show(hn_mapping output, const unsigned char *file, size_t size,
                         hn_image_job *job, hunch_error *error) {
    const hn_dicom_reply *r = (const hn_dicom_reply *)output.data;
    if (!is_sound(r, output.size, size)) {
        return hn_decoder_program_astray(&hn_dicom_program, error);
    }
    const hn_picture stored =
        hn_reply_picture(&r->head, r->place ? file + r->place : output.data + sizeof *r);
    job->patient = r->patient;
    const unsigned orientation = job->first_framing ? 1 : hn_dicom_orientation(r);
    HN_TRY(hn_image_plan(
        job, (hn_image_header){stored.width, stored.height, .orientation = orientation}, error));
    if (job->preprocessing && !job->image->force) {
        HN_TRY(hn_check_tags(r, job->preprocessing, error));
    }
    if (job->fingerprint) {
        const bool masked = stored.channels == 1 && r->bits <= 16 && r->low_bit < 16;
        return hn_fingerprint_add(job->fingerprint, stored, masked ? r->low_bit : 0,
                                  masked ? r->bits : 16, error);
    }
    return render(r, stored, job, error);
}

// Where the samples seem to begin, if they are uncompressed and end the file: after the tag of
// Pixel Data, perhaps the VR OW, and the length. Otherwise `size`.
static size_t guess_place(const unsigned char *data, size_t size) {
    const unsigned char *tag = memmem(data, size < HN_MIB ? size : HN_MIB, "\xe0\x7f\x10\0", 4);
    if (!tag || data + size - tag < 12) {
        return size;
    }
    const size_t place = (size_t)(tag - data) + (memcmp(tag + 4, "OW\0", 4) == 0 ? 12 : 8);
    uint32_t length = 0;
    memcpy(&length, data + place - sizeof length, sizeof length);
    return length == size - place ? place : size;
}

// The program has no need of samples that it leaves in place, and copying them takes a while. If it
// does not confirm the guess, it gets the whole file.
static hunch_status get_reply(const unsigned char *data, size_t size, hn_arena *arena,
                              hn_mapping *output, hunch_error *error) {
    const size_t place = guess_place(data, size);
    if (place < size && hn_decoder_program_run(&hn_dicom_program, (hn_input){data, size, place},
                                               arena, output, NULL) == HUNCH_OK) {
        const hn_dicom_reply *r = (const hn_dicom_reply *)output->data;
        if (r->place == place && place + hn_reply_bytes(&r->head) + 1 >= size) {
            return HUNCH_OK;
        }
        hn_file_unmap(output);
    }
    return hn_decoder_program_run(&hn_dicom_program, (hn_input){data, size, size}, arena, output,
                                  error);
}

hunch_status hn_dicom_decode(const unsigned char *data, size_t size, hn_image_job *job,
                             hunch_error *error) {
    hn_mapping output = {0};
    HN_TRY(get_reply(data, size, &job->arena, &output, error));
    const hunch_status status = show(output, data, size, job, error);
    hn_file_unmap(&output);
    return status;
}
