hunch_library(image
    SOURCES
        axis.c
        blend.c
        exif.c
        format.c
        image.c
        jpeg.c
        picture.c
        pixels.c
        plan.c
        png.c
        resize.c
    LINKS hunch_core JPEG::JPEG PNG::PNG PkgConfig::exif)
