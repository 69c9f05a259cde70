cmake_minimum_required(VERSION 3.21)
project(halocline VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Halo exchange and cost models for multicore clusters")

set(HALOCLINE_ARCH native CACHE STRING "Target processor, as -march takes it; empty for the compiler's default")
option(HALOCLINE_WERROR "Treat compiler warnings as errors" OFF)
option(HALOCLINE_BUILD_TESTS "Build the tests and benchmarks" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Dependencies)
include(Targets)

add_subdirectory(mpi_models)
add_subdirectory(kernels)
add_subdirectory(comm)
add_subdirectory(drivers)

if(HALOCLINE_BUILD_TESTS)
  enable_testing()
  include(Testing)
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
