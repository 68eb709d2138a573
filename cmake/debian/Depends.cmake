# Sets the package's dependencies from the libraries that its staged files need. It does the work of
# dpkg-shlibdeps, which cannot look into a sysroot.
file(GLOB_RECURSE binaries ${CPACK_TEMPORARY_DIRECTORY}/usr/bin/* ${CPACK_TEMPORARY_DIRECTORY}/*.so)
execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C readelf --dynamic ${binaries}
                OUTPUT_VARIABLE sections COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "Shared library: .[^]]+]" needed "${sections}")
list(TRANSFORM needed REPLACE "Shared library: .(.+)[.]so[.](.+)]" "\\1 \\2")
list(FILTER needed EXCLUDE REGEX "^(libhunch|ld-)")
list(REMOVE_DUPLICATES needed)

# Each line of a shlibs file reads: libpng16 16 libpng16-16 (>= 1.6.2-1)
file(GLOB lists ${CPACK_HUNCH_SYSROOT}/var/lib/dpkg/info/*:*.shlibs)
execute_process(COMMAND cat ${lists} OUTPUT_VARIABLE known COMMAND_ERROR_IS_FATAL ANY)
set(packages "")
foreach(library IN LISTS needed)
  string(REGEX REPLACE "[+.]" "[\\0]" pattern "${library}")
  if(NOT "\n${known}" MATCHES "\n${pattern} ([^\n]+)")
    message(FATAL_ERROR "No Debian package provides ${library}, so this build cannot be packaged")
  endif()
  list(APPEND packages "${CMAKE_MATCH_1}")
endforeach()
list(REMOVE_DUPLICATES packages)
list(SORT packages)
list(JOIN packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
