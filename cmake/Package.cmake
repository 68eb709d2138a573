# The Debian packages: `cmake --build build --target package`.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_NAME hunch)
set(CPACK_PACKAGE_CONTACT "The Hunch maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
if(CMAKE_CROSSCOMPILING)
  string(REPLACE aarch64 arm64 CPACK_DEBIAN_PACKAGE_ARCHITECTURE ${CMAKE_SYSTEM_PROCESSOR})
endif()

set(CPACK_COMPONENT_RUNTIME_GROUP main)
set(CPACK_COMPONENT_DEBIAN_GROUP main)
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME hunch)
set(CPACK_DEBIAN_MAIN_DESCRIPTION "The commands, the C library and its headers, and the Python package.")
set(CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS "hunch-models, python3, python3-tqdm")
set(CPACK_DEBIAN_MAIN_PACKAGE_CONTROL_EXTRA
    ${CMAKE_CURRENT_LIST_DIR}/debian/prerm ${CMAKE_CURRENT_LIST_DIR}/debian/triggers)

set(CPACK_DEBIAN_MODELS_DESCRIPTION "The bird and chest models, which are for research only.")
set(CPACK_DEBIAN_MODELS_PACKAGE_ARCHITECTURE all)
set(CPACK_DEBIAN_MODELS_PACKAGE_DEPENDS "hunch (>= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_MODELS_PACKAGE_REPLACES "hunch (<< 0.2)") # Its files were there.

set(CPACK_DEBIAN_PACS_DESCRIPTION "Takes films from a modality, and sends results to an archive.")
set(CPACK_DEBIAN_PACS_PACKAGE_DEPENDS "hunch (= ${PROJECT_VERSION})")

set(CPACK_HUNCH_SYSROOT ${CMAKE_SYSROOT})
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian/Depends.cmake)

# These have their places only under Debian's /usr, so `cmake --install` leaves them out.
install(DIRECTORY tools/python/hunch DESTINATION lib/python3/dist-packages
        COMPONENT debian EXCLUDE_FROM_ALL PATTERN __pycache__ EXCLUDE)
install(FILES NOTICE RENAME copyright DESTINATION share/doc/hunch COMPONENT debian EXCLUDE_FROM_ALL)
install(FILES NOTICE RENAME copyright DESTINATION share/doc/hunch-models COMPONENT models EXCLUDE_FROM_ALL)
if(TARGET hunch-pacs)
  install(FILES NOTICE RENAME copyright DESTINATION share/doc/hunch-pacs COMPONENT pacs EXCLUDE_FROM_ALL)
endif()

set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
