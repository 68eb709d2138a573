hunch_library(image
    SOURCES
        axis.c
        blend.c
        checksum.c
        exif.c
        format.c
        greyscale.c
        image.c
        jpeg.c
        picture.c
        pixels.c
        plan.c
        png.c
        preview.c
        resize.c
    LINKS hunch_core JPEG::JPEG PNG::PNG PkgConfig::exif)
