// hunch-heif: HEIC and AVIF. libheif turns the image as its boxes say. EXIF data only repeats them.
#include <libheif/heif.h>
#include <stdlib.h>

#include "tools/decoders/picture.h"

static void check(struct heif_error result) {
    switch (result.code) {
    case heif_error_Ok:
        return;
    case heif_error_Unsupported_filetype:
    case heif_error_Unsupported_feature:
        decoder_refuse(HUNCH_ERROR_UNSUPPORTED,
                       "this kind of HEIC or AVIF image cannot be read: %s", result.message);
    default:
        decoder_refuse(HUNCH_ERROR_INVALID, "the HEIC or AVIF image is truncated or damaged: %s",
                       result.message);
    }
}

static hn_picture plane_of(struct heif_image *image, enum heif_channel channel, size_t channels,
                           bool alpha) {
    int stride = 0;
    unsigned char *pixels = heif_image_get_plane(image, channel, &stride);
    return (hn_picture){.data = pixels,
                        .width = (size_t)heif_image_get_width(image, channel),
                        .height = (size_t)heif_image_get_height(image, channel),
                        .x_step = (ptrdiff_t)(channels + alpha),
                        .y_step = stride,
                        .channels = channels,
                        .sample_size = 1};
}

// Where there is no colour, libheif 1.15 leaves a video's range as it is, with black at 16 and
// white at 235. So such an image is made again from its luma.
static void mend_range(const struct heif_image_handle *handle, hn_picture rgb) {
    struct heif_color_profile_nclx *profile = NULL;
    if (heif_image_handle_get_nclx_color_profile(handle, &profile).code != heif_error_Ok ||
        profile->full_range_flag || rgb.data[0] != rgb.data[1] || rgb.data[0] != rgb.data[2]) {
        return;
    }
    struct heif_image *stored = NULL;
    check(
        heif_decode_image(handle, &stored, heif_colorspace_undefined, heif_chroma_undefined, NULL));
    if (heif_image_get_chroma_format(stored) != heif_chroma_monochrome ||
        heif_image_get_bits_per_pixel(stored, heif_channel_Y) != 8) {
        return;
    }
    const hn_picture luma = plane_of(stored, heif_channel_Y, 1, false);
    for (size_t y = 0; y < hn_least(luma.height, rgb.height); y++) {
        for (size_t x = 0; x < hn_least(luma.width, rgb.width); x++) {
            const size_t level = hn_least(hn_most(*hn_picture_at(luma, x, y), 16), 235) - 16;
            memset(hn_picture_at(rgb, x, y), (int)((level * 255 + 109) / 219), 3);
        }
    }
}

// The block begins with four bytes that say how many more lie before the EXIF data.
static hunch_origin origin_of(const struct heif_image_handle *handle) {
    heif_item_id id = 0;
    if (heif_image_handle_get_list_of_metadata_block_IDs(handle, "Exif", &id, 1) < 1) {
        return (hunch_origin){0};
    }
    const size_t size = heif_image_handle_get_metadata_size(handle, id);
    unsigned char *block = decoder_alloc(size + 4, 1);
    heif_image_handle_get_metadata(handle, id, block);
    const size_t skipped = hn_least(4 + (size_t)(block[2] << 8 | block[3]), size);
    const hn_photo_facts facts =
        decoder_facts((hn_metadata){.exif = {block + skipped, size - skipped}});
    free(block);
    return facts.origin;
}

int main(int argc, char **argv) {
    size_t size = 0;
    const unsigned char *data = decoder_open(argc, argv, &size);
    check(heif_init(NULL));
    struct heif_context *file = heif_context_alloc();
    struct heif_image_handle *primary = NULL;
    check(heif_context_read_from_memory_without_copy(file, data, size, NULL));
    check(heif_context_get_primary_image_handle(file, &primary));
    const bool alpha = heif_image_handle_has_alpha_channel(primary);
    decoder_expect((size_t)heif_image_handle_get_width(primary),
                   (size_t)heif_image_handle_get_height(primary), 4);

    struct heif_decoding_options *options = heif_decoding_options_alloc();
    struct heif_image *image = NULL;
    options->convert_hdr_to_8bit = true;
    check(heif_decode_image(primary, &image, heif_colorspace_RGB,
                            alpha ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB,
                            options));
    const hn_picture picture = plane_of(image, heif_channel_interleaved, 3, alpha);
    mend_range(primary, picture);
    hn_picture_lay_on_white(picture, heif_image_handle_is_premultiplied_alpha(primary));
    decoder_reply_picture(picture, (hn_photo_facts){1, origin_of(primary)});
}
