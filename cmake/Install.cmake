# What `cmake --install` puts where. Every path is relative, so an installation can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS libhunch libhunch-static libhunch-policy libhunch-policy-static EXPORT Hunch
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)

get_property(decoders GLOBAL PROPERTY HUNCH_DECODERS)
foreach(program hunch hunch-ui ${decoders}) # Each is optional.
  if(TARGET ${program})
    install(TARGETS ${program})
  endif()
  if(TARGET ${program}-manual)
    install(FILES ${PROJECT_BINARY_DIR}/${program}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(FILES ${PROJECT_BINARY_DIR}/${program}.bash RENAME ${program}
            DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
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
install(FILES README.md CHANGELOG.md LICENSE NOTICE DESTINATION share/doc/hunch)
install(FILES cmake/xnnpack/LICENSE RENAME xnnpack.LICENSE DESTINATION share/doc/hunch)
install(DIRECTORY docs examples DESTINATION share/doc/hunch)
install(DIRECTORY models/birds models/birds-small models/chest DESTINATION share/doc/hunch/models
        FILES_MATCHING PATTERN README.md PATTERN labels.txt)
hunch_install_models(PATTERN README.md EXCLUDE)

include(${CMAKE_CURRENT_LIST_DIR}/Package.cmake)
