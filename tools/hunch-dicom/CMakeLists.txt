# hunch-dicom, the only part of Hunch that links GDCM. Debian's package file for GDCM
# complains of every tool of GDCM's that is not installed, so this finds the libraries by name.
pkg_check_modules(openjpeg REQUIRED IMPORTED_TARGET libopenjp2)
find_path(HUNCH_GDCM_INCLUDE_DIR gdcmReader.h PATH_SUFFIXES gdcm-3.2 gdcm-3.1 gdcm-3.0)
if(NOT HUNCH_GDCM_INCLUDE_DIR)
  message(FATAL_ERROR "DICOM needs GDCM 3 (libgdcm-dev). Install it, or set -DHUNCH_DICOM=OFF.")
endif()

# All but its way in and out, for which a fuzzer has its own.
add_library(hunch_dicom STATIC attributes.cpp characters.cpp colour.cpp decompress.cpp describe.cpp
            encode.cpp identify.cpp jpeg.cpp jpeg_2000.cpp parse.cpp run_lengths.cpp samples.cpp
            shutter.cpp subject.cpp)
target_include_directories(hunch_dicom PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(hunch_dicom SYSTEM PUBLIC ${HUNCH_GDCM_INCLUDE_DIR})
target_compile_options(hunch_dicom PUBLIC -Wall -Wextra -Wshadow $<$<BOOL:${HUNCH_WERROR}>:-Werror>)
target_link_libraries(hunch_dicom PUBLIC PkgConfig::jansson PkgConfig::openjpeg ZLIB::ZLIB)
foreach(part MSFF DICT DSED Common)
  find_library(HUNCH_GDCM_${part}_LIBRARY gdcm${part} REQUIRED)
  target_link_libraries(hunch_dicom PUBLIC ${HUNCH_GDCM_${part}_LIBRARY})
endforeach()

set_source_files_properties(../decoders/exchange.c PROPERTIES LANGUAGE CXX)
add_executable(hunch-dicom main.cpp ../decoders/exchange.c)
set_target_properties(hunch-dicom PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(hunch-dicom PRIVATE hunch_dicom)
hunch_add_decoder(hunch-dicom)
