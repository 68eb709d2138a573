# Sets each package's dependencies from the libraries that its staged files need. It does the work of
# dpkg-shlibdeps, which cannot look into a sysroot.
include(${CMAKE_CURRENT_LIST_DIR}/Shlibs.cmake)

foreach(part main pacs)
  file(GLOB_RECURSE binaries ${CPACK_TEMPORARY_DIRECTORY}/${part}/usr/bin/*
       ${CPACK_TEMPORARY_DIRECTORY}/${part}/*.so)
  if(NOT binaries)
    continue()
  endif()
  execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C readelf --dynamic ${binaries}
                  OUTPUT_VARIABLE sections COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "Shared library: .[^]]+]" needed "${sections}")
  list(TRANSFORM needed REPLACE "Shared library: .(.+)]" "\\1")
  list(FILTER needed EXCLUDE REGEX "^(libhunch|ld-)")
  list(REMOVE_DUPLICATES needed)

  string(TOUPPER CPACK_DEBIAN_${part}_PACKAGE_DEPENDS depends)
  set(packages ${${depends}})
  foreach(library IN LISTS needed)
    debian_dependency(package "${CPACK_HUNCH_SYSROOT}" ${library})
    if(NOT package)
      message(FATAL_ERROR "No Debian package provides ${library}, so this build cannot be packaged")
    endif()
    list(APPEND packages "${package}")
  endforeach()
  list(REMOVE_DUPLICATES packages)
  list(SORT packages)
  list(JOIN packages ", " ${depends})
endforeach()
