add_library(hunch_store STATIC database.c index.c open_cases.c search.c seen_files.c store.c)
hunch_configure_target(hunch_store)
target_link_libraries(hunch_store PUBLIC hunch_policy hunch_runtime PkgConfig::sqlite)
