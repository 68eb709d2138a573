# The shipped models, put where core/model/locate.c looks for them.

file(CREATE_LINK ${PROJECT_SOURCE_DIR}/models ${PROJECT_BINARY_DIR}/models SYMBOLIC)

# Installs each model with its policy files and its card, but not what it was made from.
function(hunch_install_models)
  file(GLOB models CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/models/*/*.hunch)
  list(TRANSFORM models REPLACE "/[^/]+$" "" OUTPUT_VARIABLE folders)
  list(REMOVE_DUPLICATES folders)
  install(DIRECTORY ${folders} DESTINATION share/hunch/models FILES_MATCHING
          REGEX "[.](hunch|yaml|answers|md|txt)$" REGEX "/((model|train)[.]yaml|__pycache__)$" EXCLUDE
          ${ARGN})
endfunction()
