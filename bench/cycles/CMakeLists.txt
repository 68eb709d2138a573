hunch_executable(cycles-guest SOURCES guest.c LINKS hunch_runtime hunch_policy)

if(NOT CMAKE_CROSSCOMPILING)
  add_library(cycles-counter MODULE counter.c)
  hunch_configure_target(cycles-counter)
  set_target_properties(cycles-counter PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
