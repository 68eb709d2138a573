hunch_library(image
    SOURCES
        axis.c
        bands.c
        blend.c
        checksum.c
        dicom.c
        dicom_program.c
        exif.c
        format.c
        greyscale.c
        image.c
        isolate.c
        jpeg.c
        picture.c
        pixels.c
        plan.c
        png.c
        preview.c
        resize.c
        subject_pixels.c
        subject_tags.c
    LINKS hunch_core JPEG::JPEG PNG::PNG PkgConfig::exif Threads::Threads)

# Where hunch-dicom is if it is not beside the library: where it is installed, seen from the
# library's folder, or inside another project, where it is built.
file(RELATIVE_PATH folder ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
if(NOT PROJECT_IS_TOP_LEVEL)
  set(folder ${PROJECT_BINARY_DIR})
endif()
set_source_files_properties(dicom_program.c PROPERTIES
  COMPILE_DEFINITIONS HN_DICOM_FOLDER="${folder}")

if(HUNCH_DICOM)
  add_subdirectory(gdcm)
  add_dependencies(hunch_image hunch-dicom) # So that building any one program is enough.
endif()
