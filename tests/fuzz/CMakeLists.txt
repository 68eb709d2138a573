# Each fuzz_NAME.c is a libFuzzer program. scripts/fuzz builds, seeds and runs them.
file(GLOB targets CONFIGURE_DEPENDS fuzz_*.c)
if(NOT HUNCH_UI)
  list(FILTER targets EXCLUDE REGEX fuzz_ui.c$)
endif()

# Unrolled and instrumented, these would take longer to compile than all the rest.
if(HUNCH_FUZZ)
  file(GLOB kernels ${PROJECT_SOURCE_DIR}/runtime/kernels/x86/*.c)
  set_property(SOURCE ${kernels} TARGET_DIRECTORY hunch_runtime APPEND PROPERTY COMPILE_OPTIONS -O0)
endif()

add_library(hunch_fuzz OBJECT support.c)
hunch_configure_target(hunch_fuzz)
target_link_libraries(hunch_fuzz PUBLIC hunch_quant)

# Any compiler checks the sources, so that they keep up with the library and can be linted.
foreach(source IN LISTS targets)
  get_filename_component(name ${source} NAME_WE)
  if(HUNCH_FUZZ)
    hunch_executable(${name} SOURCES ${source} LINKS hunch_fuzz hunch_commands)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${source})
    hunch_configure_target(${name})
  endif()
  target_link_libraries(${name} PRIVATE $<$<STREQUAL:${name},fuzz_ui>:hunch_ui>)
endforeach()
