# The programs that decode images for the library. Each is optional.
add_library(hunch_decoder STATIC EXCLUDE_FROM_ALL exchange.c picture.c
            ${PROJECT_SOURCE_DIR}/runtime/image/metadata.c
            ${PROJECT_SOURCE_DIR}/runtime/image/samples.c)
hunch_configure_target(hunch_decoder)
target_link_libraries(hunch_decoder PUBLIC hunch_core PkgConfig::exif)

# Lists a program in the global property HUNCH_DECODERS.
function(hunch_add_decoder program)
  add_dependencies(hunch_image ${program}) # So that building any one program is enough.
  set_property(GLOBAL APPEND PROPERTY HUNCH_DECODERS ${program})
endfunction()

# hunch_picture_decoder(NAME MODULE...) makes hunch-NAME from NAME.c, if pkg-config has the modules.
function(hunch_picture_decoder name)
  pkg_check_modules(${name} IMPORTED_TARGET ${ARGN})
  if(${name}_FOUND)
    hunch_executable(hunch-${name} SOURCES ${name}.c LINKS hunch_decoder PkgConfig::${name})
    hunch_add_decoder(hunch-${name})
  endif()
endfunction()

if(HUNCH_PICTURES)
  hunch_picture_decoder(heif libheif>=1.13)
  hunch_picture_decoder(tiff libtiff-4)
  hunch_picture_decoder(webp libwebpdemux)
endif()
