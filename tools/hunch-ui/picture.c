#include "tools/hunch-ui/picture.h"

#include <stdio.h>

#include <jpeglib.h>
#include <png.h>

enum {
    LONGEST_SIDE = 2560,
    THUMBNAIL_SIDE = 280,
    JPEG_QUALITY = 92,
};

static bool write_png(FILE *stream, const hunch_pixels *pixels) {
    const bool grey = pixels->format == HUNCH_PIXELS_GREY8;
    png_image png = {.width = (png_uint_32)pixels->width,
                     .height = (png_uint_32)pixels->height,
                     .format = grey ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB,
                     .flags = PNG_IMAGE_FLAG_FAST,
                     .version = PNG_IMAGE_VERSION};
    return png_image_write_to_stdio(&png, stream, 0, pixels->data, 0, NULL);
}

static void give_up(j_common_ptr jpeg) {
    longjmp(*(jmp_buf *)jpeg->client_data, 1);
}

static bool write_jpeg(FILE *stream, const hunch_pixels *pixels) {
    jmp_buf failure;
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors), .client_data = &failure};
    errors.error_exit = give_up;
    if (setjmp(failure)) {
        jpeg_destroy_compress(&jpeg);
        return false;
    }
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, stream);
    jpeg.image_width = (JDIMENSION)pixels->width;
    jpeg.image_height = (JDIMENSION)pixels->height;
    jpeg.input_components = 3;
    jpeg.in_color_space = JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, JPEG_QUALITY, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    for (size_t y = 0; y < pixels->height; y++) {
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){(JSAMPROW)pixels->data + y * pixels->stride}, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return true;
}

static hunch_status create(const hunch_image *image, const hunch_model *model, size_t side,
                           ui_picture *picture, hunch_error *error) {
    const hunch_preview_options options = {.model = model, .max_width = side, .max_height = side};
    hunch_preview *preview = NULL;
    UI_TRY(hunch_preview_create(image, &options, &preview, error));

    // More contrast would bring out JPEG's blocks on a radiograph. A photo is far smaller with it.
    const bool exact = model || preview->pixels.format == HUNCH_PIXELS_GREY8;
    ui_picture made = {.type = exact ? "image/png" : "image/jpeg",
                       .full_width = preview->full_width,
                       .full_height = preview->full_height};
    FILE *stream = open_memstream(&made.file.data, &made.file.size);
    bool written = stream && (exact ? write_png : write_jpeg)(stream, &preview->pixels);
    written &= stream && fclose(stream) == 0;
    hunch_preview_free(preview);
    if (!written) {
        free(made.file.data);
        return ui_out_of_memory(error);
    }
    *picture = made;
    return HUNCH_OK;
}

hunch_status ui_picture_create(const hunch_image *image, const hunch_model *model,
                               ui_picture *picture, hunch_error *error) {
    return create(image, model, model ? 0 : LONGEST_SIDE, picture, error);
}

hunch_status ui_thumbnail_create(const hunch_image *image, ui_picture *picture,
                                 hunch_error *error) {
    return create(image, NULL, THUMBNAIL_SIDE, picture, error);
}
