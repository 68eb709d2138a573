# How Hunch's own targets are compiled. Flags are private, so none leaks into a parent project.

function(hunch_configure_target target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF
    C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON
    INTERPROCEDURAL_OPTIMIZATION OFF) # The static libraries are joined from finished objects.
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE HUNCH_PROJECT_VERSION="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
    $<$<BOOL:${HUNCH_WERROR}>:-Werror>
    -ffp-contract=off # No fused multiply-add unless asked for, so x86 and ARM round alike.
    -ffunction-sections -fdata-sections)
  target_link_libraries(${target} PRIVATE m)
endfunction()

# hunch_library(NAME SOURCES file... [LINKS target...]) makes the static library hunch_NAME, and
# lists it in the global property HUNCH_LIBRARIES.
function(hunch_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  add_library(hunch_${name} STATIC ${arg_SOURCES})
  hunch_configure_target(hunch_${name})
  target_link_libraries(hunch_${name} PUBLIC ${arg_LINKS})
  set_property(GLOBAL APPEND PROPERTY HUNCH_LIBRARIES hunch_${name})
endfunction()

# hunch_executable(NAME SOURCES file... [LINKS target...]) makes the program NAME, which lands at
# the top of the build folder.
function(hunch_executable name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  add_executable(${name} ${arg_SOURCES})
  hunch_configure_target(${name})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE ${arg_LINKS})
  target_link_options(${name} PRIVATE LINKER:--gc-sections LINKER:--as-needed)
endfunction()
