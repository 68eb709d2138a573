add_library(hunch_store STATIC
  current.c database.c folder.c folder_files.c handovers.c index.c lettering.c marked.c open_cases.c
  search.c seen_files.c store.c visit_list.c visits.c
  dicom/attributes.c dicom/content.c dicom/report.c dicom/results.c
  export/darwin_core.c export/ebird.c export/export.c
  export/observations.c export/table.c)
hunch_configure_target(hunch_store)
target_link_libraries(hunch_store PUBLIC hunch_csv hunch_policy hunch_runtime PkgConfig::sqlite)

add_library(hunch_cli STATIC arguments.c help.c output.c safe_output.c terminal.c)
hunch_configure_target(hunch_cli)
target_link_libraries(hunch_cli PUBLIC hunch_core PkgConfig::jansson)

add_library(hunch_main OBJECT main.c)
hunch_configure_target(hunch_main)
target_link_libraries(hunch_main PUBLIC hunch_cli)
