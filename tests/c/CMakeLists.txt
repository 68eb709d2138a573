# Each test_*.c is one cmocka program, linked with support/*.c and with all of Hunch's libraries.
file(GLOB tests CONFIGURE_DEPENDS test_*.c)
if(CMAKE_CROSSCOMPILING) # qemu's user mode cannot start a decoder program.
  list(FILTER tests EXCLUDE REGEX test_dicom.c$)
endif()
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

target_link_options(test_probes PRIVATE LINKER:--wrap=xnn_run_operator) # To break XNNPACK.

# Each x86 kernel set once more, as simulated_NAME_set, through intrinsics in portable C.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  get_property(sets GLOBAL PROPERTY HUNCH_KERNEL_SETS)
  target_include_directories(test_kernels PRIVATE ${PROJECT_BINARY_DIR})
  foreach(set IN LISTS sets)
    add_library(simulated_${set} OBJECT ${PROJECT_SOURCE_DIR}/runtime/kernels/x86/${set}.c)
    hunch_configure_target(simulated_${set})
    target_include_directories(simulated_${set} BEFORE PRIVATE simulated)
    target_compile_definitions(simulated_${set} PRIVATE hn_${set}_set=simulated_${set}_set)
    target_link_libraries(simulated_${set} PRIVATE Hunch::xnnpack)
    target_compile_options(simulated_${set} PRIVATE -O1 -fno-strict-aliasing -Wno-psabi)
    set_target_properties(simulated_${set} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    target_link_libraries(test_kernels PRIVATE simulated_${set})
  endforeach()
  target_link_libraries(test_probes PRIVATE simulated_avx2)
endif()

if(HUNCH_DICOM AND TARGET test_dicom)
  set_tests_properties(test_dicom PROPERTIES
    ENVIRONMENT HUNCH_DICOM_PROGRAM=$<TARGET_FILE:hunch-dicom>)
endif()
