# The examples. This is also a project of its own, to copy: cmake -S examples -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.21)
project(halocline_examples LANGUAGES CXX)

if(NOT TARGET halocline::comm)
  find_package(halocline 0.1 REQUIRED)
endif()

set(examples 01_stencil 02_wave 03_mesh 04_own_mpi 05_services 06_task_farm 07_balancer 12_staggered)
if(NOT halocline_HAS_MPI)
  list(REMOVE_ITEM examples 04_own_mpi)
endif()
foreach(name IN LISTS examples)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE halocline::comm)
endforeach()

# It compares bits, so no compiler may fuse a multiplication and an addition.
target_compile_options(12_staggered PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-ffp-contract=off>)
if(Kokkos_CXX_COMPILER_ID STREQUAL NVIDIA)
  target_compile_options(12_staggered PRIVATE --fmad=false)
endif()

# A build of Halocline has the solvers whose packages it found.
set(solvers stencil heat products likelihood ensemble)
set(users 13_own_stencil 08_heat 09_product 10_likelihood_fit 11_ensemble)
foreach(solver name IN ZIP_LISTS solvers users)
  if(solver IN_LIST halocline_SOLVERS)
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE halocline::solvers)
    list(APPEND examples ${name})
  endif()
endforeach()

if(halocline_HAS_MPI)
  target_link_libraries(04_own_mpi PRIVATE MPI::MPI_C)
  target_compile_definitions(04_own_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()

# Inside Halocline's own build they are tests: each checks its result against a known answer.
if(COMMAND halocline_add_mpi_test)
  foreach(name IN LISTS examples)
    halocline_compile(${name})
    target_compile_options(${name} PRIVATE -Wmissing-field-initializers) # as users' -Wextra has it
    foreach(ranks IN ITEMS 1 4 2+1)
      halocline_add_mpi_test(example/${name} ${ranks} $<TARGET_FILE:${name}>)
    endforeach()
  endforeach()
  foreach(ranks IN ITEMS 2 3 5 6)
    halocline_add_mpi_test(example/12_staggered ${ranks} $<TARGET_FILE:12_staggered>)
  endforeach()
endif()
