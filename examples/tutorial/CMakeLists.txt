# The programs of the tutorials. This is also a project of its own.
cmake_minimum_required(VERSION 3.21)
project(halocline_tutorial LANGUAGES C CXX)

if(NOT TARGET halocline::solvers)
  find_package(halocline 0.1 REQUIRED) # which finds its MPI too
endif()

add_executable(three-ways three_ways.cpp)
target_link_libraries(three-ways PRIVATE halocline::solvers MPI::MPI_C)
target_compile_definitions(three-ways PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

add_executable(solver solver.c)
target_link_libraries(solver PRIVATE MPI::MPI_C)
