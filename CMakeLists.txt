cmake_minimum_required(VERSION 3.22)
project(Hunch VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Concept bottleneck models on small CPUs, and which concepts to ask about")

include(CMakeDependentOption)
include(GNUInstallDirs)

option(HUNCH_TOOLS "Build the programs (tools/), and not only the libraries" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(HUNCH_CONVERTER "Build the ONNX converter (quant/)" ON HUNCH_TOOLS OFF)
cmake_dependent_option(HUNCH_UI "Build hunch-ui, the touch-screen page" ON HUNCH_TOOLS OFF)
option(HUNCH_DICOM "Build hunch-dicom, which reads DICOM files with GDCM" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(HUNCH_PACS "Build hunch-pacs, if DCMTK is installed" ON
                       "HUNCH_TOOLS;HUNCH_DICOM" OFF)
option(HUNCH_PICTURES "Build the decoders of WebP, HEIC, AVIF and TIFF whose libraries are installed"
       ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(HUNCH_TESTS "Build the C tests" ${PROJECT_IS_TOP_LEVEL} HUNCH_CONVERTER OFF)
cmake_dependent_option(HUNCH_FUZZ "Link the fuzz targets with libFuzzer" OFF HUNCH_TESTS OFF)
option(HUNCH_INSTALL "Make the install rules and the package" ${PROJECT_IS_TOP_LEVEL})
option(HUNCH_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # For a library outside the system's folders.
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
  endif()
endif()

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(core)
add_subdirectory(runtime)
add_subdirectory(policy)
add_subdirectory(tools/decoders)
if(HUNCH_DICOM)
  enable_language(CXX)
  set(CMAKE_CXX_STANDARD 17)
  set(CMAKE_CXX_EXTENSIONS OFF)
  add_subdirectory(tools/hunch-dicom)
endif()
include(cmake/Libraries.cmake)

# Where core/model/locate.c looks for the shipped models.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/models ${PROJECT_BINARY_DIR}/models SYMBOLIC)

if(HUNCH_CONVERTER)
  add_subdirectory(quant)
endif()
if(HUNCH_TOOLS)
  add_subdirectory(policy/study)
  add_subdirectory(tools)
endif()
if(HUNCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench/cycles)
endif()

if(SKBUILD) # pip is building the Python package: see pyproject.toml.
  include(cmake/Wheel.cmake)
elseif(HUNCH_INSTALL)
  include(cmake/Install.cmake)
endif()
