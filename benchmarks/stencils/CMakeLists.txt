# A project of its own, as a user's would be. benchmarks/stencils.py builds it against an installation.
cmake_minimum_required(VERSION 3.21)
project(halocline_stencils LANGUAGES CXX)

if(NOT TARGET halocline::solvers)
  find_package(halocline 0.1 REQUIRED)
endif()
add_executable(bench-stencils stencils.cpp)
target_link_libraries(bench-stencils PRIVATE halocline::solvers)

if(COMMAND halocline_add_mpi_test)
  halocline_compile(bench-stencils)
  foreach(stencil IN ITEMS 5-point 9-point coefficient wave-2d 7-point 7-point-float 27-point wave)
    halocline_add_mpi_test(bench-stencils/${stencil} 1 $<TARGET_FILE:bench-stencils> ${stencil} 40 5 1 rows)
  endforeach()
endif()
