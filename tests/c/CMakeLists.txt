# Each test_*.c is one cmocka program, linked with support/*.c and with all of Hunch's libraries.
file(GLOB tests CONFIGURE_DEPENDS test_*.c)
file(GLOB support CONFIGURE_DEPENDS support/*.c)

get_property(links GLOBAL PROPERTY HUNCH_LIBRARIES)
list(APPEND links PkgConfig::cmocka)
set(source_dir HUNCH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

if(support)
  hunch_library(test_support SOURCES ${support} LINKS ${links})
  target_compile_definitions(hunch_test_support PRIVATE ${source_dir})
  list(PREPEND links hunch_test_support)
endif()

foreach(source IN LISTS tests)
  get_filename_component(name ${source} NAME_WE)
  hunch_executable(${name} SOURCES ${source} LINKS ${links})
  target_compile_definitions(${name} PRIVATE ${source_dir})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${name} COMMAND ${name}) # A cross build runs it through the toolchain's emulator.
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

if(HUNCH_DICOM)
  set_tests_properties(test_dicom PROPERTIES
    ENVIRONMENT HUNCH_DICOM_PROGRAM=$<TARGET_FILE:hunch-dicom>)
endif()
