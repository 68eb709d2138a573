add_library(hunch_store STATIC database.c index.c open_cases.c search.c seen_files.c store.c)
hunch_configure_target(hunch_store)
target_link_libraries(hunch_store PUBLIC hunch_policy hunch_runtime PkgConfig::sqlite)

add_library(hunch_cli STATIC arguments.c help.c output.c safe_output.c terminal.c)
hunch_configure_target(hunch_cli)
target_link_libraries(hunch_cli PUBLIC hunch_core PkgConfig::jansson)

add_library(hunch_main OBJECT main.c)
hunch_configure_target(hunch_main)
target_link_libraries(hunch_main PUBLIC hunch_cli)
