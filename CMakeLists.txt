cmake_minimum_required(VERSION 3.22)
project(Hunch VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Concept bottleneck models on small CPUs, and which concepts to ask about")

option(HUNCH_CONVERTER "Build the ONNX converter (quant/)" ON)
option(HUNCH_DICOM "Build hunch-dicom, which reads DICOM files with GDCM" ON)
option(HUNCH_TESTS "Build the C tests" ${PROJECT_IS_TOP_LEVEL})
option(HUNCH_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
  endif()
endif()

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

set(folders core runtime policy)
if(HUNCH_CONVERTER)
  list(APPEND folders quant)
endif()
foreach(folder IN LISTS folders ITEMS tools)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

if(HUNCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
