# What `cmake --install` puts where. Every path is relative, so an installation can be moved.
include(CMakePackageConfigHelpers)
include(${CMAKE_CURRENT_LIST_DIR}/Spdx.cmake)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME runtime)

install(TARGETS libhunch libhunch-static libhunch-policy libhunch-policy-static EXPORT Hunch
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)

foreach(program IN LISTS hunch_programs)
  set(component runtime)
  if(program STREQUAL "hunch-pacs")
    set(component pacs)
  endif()
  install(TARGETS ${program} COMPONENT ${component})
  if(TARGET ${program}-manual)
    install(FILES ${PROJECT_BINARY_DIR}/${program}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1
            COMPONENT ${component})
    install(FILES ${PROJECT_BINARY_DIR}/${program}.bash RENAME ${program}
            DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT ${component})
  endif()
endforeach()

install(EXPORT Hunch NAMESPACE Hunch:: FILE HunchConfig.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Hunch)
write_basic_package_version_file(HunchConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/HunchConfigVersion.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Hunch)

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(name hunch hunch-policy)
  get_target_property(needs lib${name}-static INTERFACE_LINK_LIBRARIES)
  list(TRANSFORM needs PREPEND -l REGEX "^[^/]+$")
  list(JOIN needs " " needs)
  configure_file(cmake/hunch.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

# The manual keeps its places among these, so that its links hold.
install(FILES README.md CHANGELOG.md LICENSE NOTICE ${PROJECT_BINARY_DIR}/hunch.spdx
        DESTINATION share/doc/hunch)
install(FILES cmake/xnnpack/LICENSE RENAME xnnpack.LICENSE DESTINATION share/doc/hunch)
install(DIRECTORY docs examples DESTINATION share/doc/hunch)
install(DIRECTORY models/birds models/birds-small models/chest DESTINATION share/doc/hunch/models
        FILES_MATCHING PATTERN README.md PATTERN labels.txt)

# Each model with its policy files, but not what it was made from.
install(DIRECTORY models/birds models/birds-small models/chest DESTINATION share/hunch/models
        COMPONENT models FILES_MATCHING REGEX "[.](hunch|yaml|answers|txt)$"
        REGEX "/(model|train|finder)[.]yaml$" EXCLUDE)

include(${CMAKE_CURRENT_LIST_DIR}/Package.cmake)
