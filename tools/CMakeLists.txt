# A program whose sources define cli_this_program. Its man page and its completion script are
# written from the same tables as its --help, by the same objects under another main().
function(hunch_program name)
  cmake_parse_arguments(PARSE_ARGV 1 program "" "" "SOURCES;LINKS")
  add_library(${name}-objects OBJECT ${program_SOURCES})
  hunch_configure_target(${name}-objects)
  target_include_directories(${name}-objects PRIVATE ${PROJECT_BINARY_DIR})
  target_link_libraries(${name}-objects PUBLIC hunch_cli ${program_LINKS})
  hunch_executable(${name} SOURCES $<TARGET_OBJECTS:hunch_main> LINKS ${name}-objects)

  if(HUNCH_INSTALL AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
    hunch_executable(${name}-describe SOURCES $<TARGET_OBJECTS:hunch_describe> LINKS ${name}-objects)
    set(pages ${PROJECT_BINARY_DIR}/${name}.1 ${PROJECT_BINARY_DIR}/${name}.bash)
    add_custom_command(OUTPUT ${pages} COMMAND ${name}-describe ${pages} DEPENDS ${name}-describe)
    add_custom_target(${name}-manual ALL DEPENDS ${pages})
  endif()
endfunction()

add_library(hunch_describe OBJECT describe/completion.c describe/main.c describe/manual.c)
hunch_configure_target(hunch_describe)
target_link_libraries(hunch_describe PUBLIC hunch_cli)

add_subdirectory(common)
add_subdirectory(hunch)
if(HUNCH_UI)
  add_subdirectory(hunch-ui)
endif()
