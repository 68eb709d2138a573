# Builds XNNPACK, pthreadpool and cpuinfo as static libraries and installs them side by side.
# It is a project of its own, run by ../Xnnpack.cmake, so that one result serves every build tree.
cmake_minimum_required(VERSION 3.22)
project(hunch_xnnpack C CXX ASM)

set(CMAKE_POLICY_DEFAULT_CMP0063 NEW) # Visibility presets apply to static libraries.
set(CMAKE_POLICY_VERSION_MINIMUM 3.5) # CMake 4 refuses the older minimums of these projects.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
add_compile_options(-ffunction-sections -fdata-sections)

function(turn_off prefix)
  foreach(option IN LISTS ARGN)
    set(${prefix}${option} OFF CACHE BOOL "")
  endforeach()
endfunction()

# FXdiv is one header. It is copied so that a cross build sees no other header of the host.
find_file(FXDIV_HEADER fxdiv.h NO_CMAKE_FIND_ROOT_PATH REQUIRED)
configure_file(${FXDIV_HEADER} fxdiv/fxdiv.h COPYONLY)
set(FXDIV_SOURCE_DIR ${PROJECT_BINARY_DIR}/fxdiv)
add_library(fxdiv INTERFACE)
target_include_directories(fxdiv INTERFACE $<BUILD_INTERFACE:${FXDIV_SOURCE_DIR}>)

if(EXISTS ${CPUINFO_SOURCE_DIR}/CMakeLists.txt)
  set(CPUINFO_LOG_LEVEL none CACHE STRING "")
  turn_off(CPUINFO_BUILD_ TOOLS UNIT_TESTS MOCK_TESTS BENCHMARKS PKG_CONFIG)
  add_subdirectory(${CPUINFO_SOURCE_DIR} cpuinfo EXCLUDE_FROM_ALL)
  install(FILES $<TARGET_FILE:cpuinfo> DESTINATION lib)
else() # Debian's binary packages, unpacked.
  file(GLOB cpuinfo_libraries ${CPUINFO_SOURCE_DIR}/lib/*/libcpuinfo.so*)
  add_library(cpuinfo INTERFACE)
  target_include_directories(cpuinfo INTERFACE $<BUILD_INTERFACE:${CPUINFO_SOURCE_DIR}/include>)
  install(FILES ${cpuinfo_libraries} DESTINATION lib)
endif()

turn_off(PTHREADPOOL_ BUILD_TESTS BUILD_BENCHMARKS ALLOW_DEPRECATED_API)
add_subdirectory(${PTHREADPOOL_SOURCE_DIR} pthreadpool EXCLUDE_FROM_ALL)

turn_off(XNNPACK_BUILD_ TESTS BENCHMARKS ALL_MICROKERNELS)
turn_off(XNNPACK_ENABLE_ KLEIDIAI ARM_SME ARM_SME2)
add_subdirectory(${XNNPACK_SOURCE_DIR} xnnpack EXCLUDE_FROM_ALL)

add_custom_target(libraries ALL)
add_dependencies(libraries XNNPACK microkernels-prod pthreadpool cpuinfo)
install(FILES $<TARGET_FILE:XNNPACK> $<TARGET_FILE:microkernels-prod> $<TARGET_FILE:pthreadpool>
        DESTINATION lib)
install(FILES ${XNNPACK_SOURCE_DIR}/include/xnnpack.h
              ${PTHREADPOOL_SOURCE_DIR}/include/pthreadpool.h
              ${CPUINFO_SOURCE_DIR}/include/cpuinfo.h
        DESTINATION include)
