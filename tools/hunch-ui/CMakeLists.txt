pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd)

file(GLOB page CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT page.c
  COMMAND ${CMAKE_COMMAND} "-DFILES=${page}" -DOUTPUT=page.c -P ${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake
  DEPENDS ${page} Embed.cmake VERBATIM)

# Everything but the socket, so that a test or a fuzzer can call ui_admit and ui_handle.
add_library(hunch_ui STATIC
  app.c capture.c case.c case_change.c case_films.c case_views.c cases.c describe.c guard.c message.c
  names.c picture.c records.c routes.c visits.c worklist.c ${CMAKE_CURRENT_BINARY_DIR}/page.c)
hunch_configure_target(hunch_ui)
target_link_libraries(hunch_ui PUBLIC
  hunch_store PkgConfig::jansson JPEG::JPEG PNG::PNG Threads::Threads)

hunch_program(hunch-ui SOURCES command.c connections.c peer.c server.c LINKS hunch_ui PkgConfig::microhttpd)
