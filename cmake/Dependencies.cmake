# Every library that Hunch links, as an imported target. scripts/packages.sh names their packages.
find_package(Threads REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(exif REQUIRED IMPORTED_TARGET libexif)
if(HUNCH_CONVERTER)
  pkg_check_modules(protobuf_c REQUIRED IMPORTED_TARGET libprotobuf-c)
endif()
if(HUNCH_TESTS)
  pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
endif()

if(HUNCH_TOOLS)
  pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)

  # libcsv has no pkg-config file.
  find_path(HUNCH_CSV_INCLUDE_DIR csv.h REQUIRED)
  find_library(HUNCH_CSV_LIBRARY csv REQUIRED)
  add_library(Hunch::csv INTERFACE IMPORTED GLOBAL)
  target_include_directories(Hunch::csv INTERFACE ${HUNCH_CSV_INCLUDE_DIR})
  target_link_libraries(Hunch::csv INTERFACE ${HUNCH_CSV_LIBRARY})
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Xnnpack.cmake)
