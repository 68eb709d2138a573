# The Debian package: `cmake --build build --target package`.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_NAME hunch)
set(CPACK_PACKAGE_CONTACT "The Hunch maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "The hunch command, the C library and its headers, the Python package and the shipped models.")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS python3)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    ${CMAKE_CURRENT_LIST_DIR}/debian/prerm ${CMAKE_CURRENT_LIST_DIR}/debian/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
if(CMAKE_CROSSCOMPILING)
  string(REPLACE aarch64 arm64 CPACK_DEBIAN_PACKAGE_ARCHITECTURE ${CMAKE_SYSTEM_PROCESSOR})
endif()

set(CPACK_HUNCH_SYSROOT ${CMAKE_SYSROOT})
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian/Depends.cmake)

# These have their places only under Debian's /usr, so `cmake --install` leaves them out.
install(DIRECTORY tools/python/hunch DESTINATION lib/python3/dist-packages
        COMPONENT debian EXCLUDE_FROM_ALL PATTERN __pycache__ EXCLUDE)
install(FILES NOTICE RENAME copyright DESTINATION share/doc/hunch COMPONENT debian EXCLUDE_FROM_ALL)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} Hunch ALL / ${PROJECT_BINARY_DIR} Hunch debian /)

set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
