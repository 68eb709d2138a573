add_subdirectory(hunch)
if(HUNCH_UI)
  add_subdirectory(hunch-ui)
endif()
