# hunch-dicom, the only part of Hunch that is C++ or links GDCM. Debian's package file for GDCM
# complains of every tool of GDCM's that is not installed, so this finds the libraries by name.
enable_language(CXX)
find_package(ZLIB REQUIRED)
find_path(HUNCH_GDCM_INCLUDE_DIR gdcmReader.h PATH_SUFFIXES gdcm-3.2 gdcm-3.1 gdcm-3.0)
if(NOT HUNCH_GDCM_INCLUDE_DIR)
  message(FATAL_ERROR "DICOM needs GDCM 3 (libgdcm-dev). Install it, or set -DHUNCH_DICOM=OFF.")
endif()

add_executable(hunch-dicom describe.cpp main.cpp parse.cpp samples.cpp subject.cpp)
set_target_properties(hunch-dicom PROPERTIES
  CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(hunch-dicom PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(hunch-dicom SYSTEM PRIVATE ${HUNCH_GDCM_INCLUDE_DIR})
target_compile_options(hunch-dicom PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${HUNCH_WERROR}>:-Werror>)
target_link_libraries(hunch-dicom PRIVATE ZLIB::ZLIB)
foreach(part MSFF DSED Common)
  find_library(HUNCH_GDCM_${part}_LIBRARY gdcm${part} REQUIRED)
  target_link_libraries(hunch-dicom PRIVATE ${HUNCH_GDCM_${part}_LIBRARY})
endforeach()
