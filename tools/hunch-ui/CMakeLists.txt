pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd)

file(GLOB page CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT page.c
  COMMAND ${CMAKE_COMMAND} "-DFILES=${page}" -DOUTPUT=page.c -P ${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake
  DEPENDS ${page} Embed.cmake VERBATIM)

# Everything but the socket, so that a test or a fuzzer can call ui_admit and ui_handle.
add_library(hunch_ui STATIC
  app.c capture.c case.c case_change.c cases.c csv.c describe.c folder.c folder_files.c guard.c message.c picture.c records.c
  routes.c ${CMAKE_CURRENT_BINARY_DIR}/page.c)
hunch_configure_target(hunch_ui)
target_link_libraries(hunch_ui PUBLIC
  hunch_store hunch_csv PkgConfig::jansson JPEG::JPEG PNG::PNG Threads::Threads)

hunch_program(hunch-ui SOURCES command.c connections.c peer.c server.c LINKS hunch_ui PkgConfig::microhttpd)
