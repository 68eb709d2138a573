// An image in a form that a browser can show, whatever it came as.
#ifndef HUNCH_TOOLS_HUNCH_UI_PICTURE_H
#define HUNCH_TOOLS_HUNCH_UI_PICTURE_H

#include "tools/hunch-ui/message.h"

typedef struct ui_picture {
    const char *type;
    ui_bytes file;
    size_t full_width, full_height; // Of the image, which may be larger than the picture.
} ui_picture;

// With a model, exactly what its engine sees. Otherwise the image, large enough to zoom into.
hunch_status ui_picture_create(const hunch_image *image, const hunch_model *model,
                               ui_picture *picture, hunch_error *error);

hunch_status ui_thumbnail_create(const hunch_image *image, ui_picture *picture, hunch_error *error);

#endif
