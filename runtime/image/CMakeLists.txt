hunch_library(image
    SOURCES
        axis.c
        bands.c
        blend.c
        checksum.c
        delegated.c
        dicom.c
        fingerprint.c
        format.c
        greyscale.c
        image.c
        isolate.c
        jpeg.c
        listing.c
        metadata.c
        picture.c
        pixels.c
        plan.c
        png.c
        png_text.c
        preview.c
        program.c
        resize.c
        result.c
        samples.c
        shutter.c
        scope_pixels.c
        scope_tags.c
    LINKS hunch_core JPEG::JPEG PNG::PNG PkgConfig::exif Threads::Threads ZLIB::ZLIB)

# Where a program that decodes images is if it is not beside the library: where it is installed,
# seen from the library's folder, or inside another project, where it is built.
file(RELATIVE_PATH folder ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
if(NOT PROJECT_IS_TOP_LEVEL)
  set(folder ${PROJECT_BINARY_DIR})
endif()
set_source_files_properties(program.c PROPERTIES COMPILE_DEFINITIONS HN_PROGRAM_FOLDER="${folder}")
