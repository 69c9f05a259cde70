# One program in C, Fortran, C++ and Python. This is also a project of its own, which needs no C++ compiler.
cmake_minimum_required(VERSION 3.21)
project(halocline_languages LANGUAGES C)

if(NOT TARGET halocline::c)
  find_package(halocline 0.1 REQUIRED COMPONENTS c)
endif()
add_executable(diffuse-c diffuse.c)
target_link_libraries(diffuse-c PRIVATE halocline::c)

if(TARGET halocline::fortran)
  enable_language(Fortran)
  find_package(MPI REQUIRED COMPONENTS Fortran)
  add_executable(diffuse-fortran diffuse.f90)
  target_link_libraries(diffuse-fortran PRIVATE halocline::fortran MPI::MPI_Fortran)
endif()
