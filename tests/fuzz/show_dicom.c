// The library's half of fuzz_dicom.cpp, whose headers are C.
#include "runtime/image/greyscale.h"
#include "runtime/image/program.h"
#include "runtime/image/shutter.h"

void fuzz_show_dicom(const hn_dicom_reply *r, const char *samples);

void fuzz_show_dicom(const hn_dicom_reply *r, const char *samples) {
    const hn_picture stored = hn_reply_picture(&r->head, (const unsigned char *)samples);
    const hn_greyscale greyscale = {
        r->bits,
        r->low_bit,
        r->range_bits,
        r->is_signed,
        r->first_padding,
        r->padding_count,
        .slope = r->slope,
        .intercept = r->intercept,
        .voi_lut = {r->voi_lut.entries, r->voi_lut.count, r->voi_lut.first, r->voi_lut.bits},
        .window = {HN_WINDOW_LINEAR, r->window_center, r->window_width}};
    hn_arena arena = {0};
    hn_picture shown = {0};
    if (stored.channels == 1 &&
        hn_greyscale_apply(&greyscale, stored, (hunch_region){0, 0, stored.width, stored.height},
                           &arena, &shown, NULL) == HUNCH_OK) {
        hn_shutter_apply(&r->shutter, (hn_dicom_point){0}, shown);
    }
    hn_arena_free(&arena);
}
