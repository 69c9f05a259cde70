add_library(halocline_test_support INTERFACE)
target_include_directories(halocline_test_support INTERFACE .)
target_link_libraries(halocline_test_support INTERFACE GTest::gmock GTest::gtest fmt::fmt)
set(has_hdf5 HALOCLINE_HAS_HDF5=$<BOOL:${halocline_HAS_HDF5}>)
target_compile_definitions(halocline_test_support INTERFACE HALOCLINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_library(halocline_mpi_test_main OBJECT support/mpi_main.cpp)
halocline_compile(halocline_mpi_test_main)
target_link_libraries(halocline_mpi_test_main PUBLIC halocline_test_support halocline::comm)

# halocline_add_test_program(NAME SOURCES ... LIBRARIES ... [RANKS ... [ARGUMENTS ...]]); without RANKS it runs with
# no launcher.
function(halocline_add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;RANKS;ARGUMENTS")
  add_executable(test-${name} ${arg_SOURCES})
  halocline_compile(test-${name})
  if(NOT name STREQUAL kernels) # which tests inline functions as the program has them
    target_compile_options(test-${name} PRIVATE $<$<CONFIG:Release>:-O1>) # to build sooner
    cmake_language(EVAL CODE "cmake_language(DEFER CALL halocline_unite test-${name})")
  endif()
  target_link_libraries(test-${name} PRIVATE halocline_test_support ${arg_LIBRARIES})
  foreach(ranks IN LISTS arg_RANKS)
    halocline_add_mpi_test(${name} ${ranks} $<TARGET_FILE:test-${name}> ${arg_ARGUMENTS})
  endforeach()
  if(NOT arg_RANKS)
    halocline_add_test(${name} COMMAND test-${name})
  endif()
endfunction()

# Lets a test program see what MPI's profiling interface does.
function(halocline_count_messages name)
  if(HALOCLINE_MPI)
    target_sources(test-${name} PRIVATE support/pmpi.cpp)
    target_link_libraries(test-${name} PRIVATE MPI::MPI_C)
  endif()
endfunction()

halocline_add_test_program(mpi_models
  SOURCES mpi_models/advice.cpp mpi_models/balancing.cpp mpi_models/bindings.cpp mpi_models/block_placement.cpp
          mpi_models/exact_sum.cpp mpi_models/farm.cpp mpi_models/geometry.cpp mpi_models/link_fit.cpp
          mpi_models/machine_file.cpp mpi_models/rank_placement.cpp mpi_models/refinements.cpp mpi_models/simulator.cpp
          mpi_models/transport_choice.cpp mpi_models/benchmark_log.cpp mpi_models/time_table.cpp
          mpi_models/clusters.cpp mpi_models/suite_log.cpp
  LIBRARIES halocline::mpi_models GTest::gtest_main)

halocline_add_test_program(kernels
  SOURCES kernels/block.cpp kernels/diffusion.cpp kernels/main.cpp kernels/pack_math.cpp
  LIBRARIES halocline::kernels)
set_target_properties(test-kernels PROPERTIES HALOCLINE_LAYER kernels) # so that it sees their details
if(Random123_FOUND)
  target_sources(test-kernels PRIVATE kernels/likelihood.cpp kernels/perceptron.cpp kernels/shapes.cpp)
endif()

halocline_add_test_program(comm
  SOURCES comm/array_file.cpp comm/balancer.cpp comm/codec.cpp comm/exchange.cpp comm/field_file.cpp comm/halo.cpp
          comm/halo_overlap.cpp comm/halo_properties.cpp comm/index_map.cpp comm/index_map_properties.cpp
          comm/patterns.cpp comm/services.cpp comm/task_farm.cpp comm/topology.cpp support/allocations.cpp
  LIBRARIES halocline_mpi_test_main
  RANKS 1 2 3 4 6 1+1 2+2 3+1 1+2+3)
set_target_properties(test-comm PROPERTIES HALOCLINE_LAYER comm)
target_compile_definitions(test-comm PRIVATE ${has_hdf5})
halocline_count_messages(comm)
set_source_files_properties(support/allocations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

halocline_add_test_program(endurance
  SOURCES comm/endurance.cpp
  LIBRARIES halocline_mpi_test_main
  RANKS 1 2 3 2+1)

# Programs that the tests start.
function(halocline_add_helper name)
  add_executable(test-${name} comm/${name}.cpp)
  halocline_compile(test-${name})
  target_link_libraries(test-${name} PRIVATE halocline::comm ${ARGN})
endfunction()

halocline_add_helper(failing)
if(HALOCLINE_MPI)
  halocline_add_helper(guest MPI::MPI_C)
  halocline_add_helper(recorded MPI::MPI_C ${CMAKE_DL_LIBS})
  add_library(one_thread_mpi MODULE comm/one_thread_mpi.cpp)
  halocline_compile(one_thread_mpi)
  target_link_libraries(one_thread_mpi PRIVATE MPI::MPI_C)
  foreach(host IN ITEMS mpi kokkos mpi-kokkos nothing)
    halocline_add_mpi_test(guest-of-${host} 2 $<TARGET_FILE:test-guest> ${host})
  endforeach()
  halocline_add_test_program(from_mpi
    SOURCES comm/from_mpi.cpp
    LIBRARIES halocline_mpi_test_main MPI::MPI_C
    RANKS 1 4 2+3)
endif()

halocline_add_test_program(formats
  SOURCES drivers/columns.cpp drivers/npy_header.cpp
  LIBRARIES halocline_drivers GTest::gtest_main)

halocline_add_test_program(heat
  SOURCES solvers/heat.cpp
  LIBRARIES halocline::solvers halocline_mpi_test_main
  RANKS 1 2 3 4 5 6 2+2 3+1)
halocline_count_messages(heat)

halocline_add_test_program(stencil
  SOURCES solvers/stencil.cpp solvers/stencil_properties.cpp
  LIBRARIES halocline::solvers halocline_mpi_test_main
  RANKS 1 2 3 4 6 2+1 2+3)

get_property(workloads TARGET halocline_drivers PROPERTY workloads)
if(mlfit IN_LIST workloads) # which has the models' reader
  halocline_add_test_program(mlfit
    SOURCES solvers/likelihood.cpp drivers/mlfit_model.cpp
    LIBRARIES halocline::drivers halocline_mpi_test_main
    RANKS 1 2 5 3+1
    ARGUMENTS --gtest_filter=-Pulls.*)
  set(pull_ranks 1)
  if(HALOCLINE_MPI)
    set(pull_ranks 2)
  endif()
  halocline_add_mpi_test(mlfit_pulls ${pull_ranks} $<TARGET_FILE:test-mlfit> --gtest_filter=Pulls.*)
endif()

if(ensemble IN_LIST halocline_SOLVERS)
  halocline_add_test_program(ensemble
    SOURCES solvers/ensemble.cpp
    LIBRARIES halocline::solvers halocline_mpi_test_main
    RANKS 1 2 5 2+2 3+1)
  halocline_count_messages(ensemble)
endif()

if(products IN_LIST halocline_SOLVERS)
  halocline_add_test_program(products
    SOURCES solvers/products.cpp
    LIBRARIES halocline::solvers halocline_mpi_test_main
    RANKS 1 3 2+2)
endif()

add_subdirectory(device)

# Each public header compiles alone; `ci/matrix apart` builds this.
set(header_sources "")
get_property(headers GLOBAL PROPERTY halocline_public_headers)
foreach(header IN LISTS headers)
  string(MAKE_C_IDENTIFIER "${header}" name)
  file(CONFIGURE OUTPUT headers/${name}.cpp CONTENT "#include \"@header@\"\n" @ONLY)
  list(APPEND header_sources "${CMAKE_CURRENT_BINARY_DIR}/headers/${name}.cpp")
endforeach()
add_library(halocline_headers OBJECT EXCLUDE_FROM_ALL ${header_sources})
halocline_compile(halocline_headers)
target_link_libraries(halocline_headers PRIVATE halocline::solvers $<TARGET_NAME_IF_EXISTS:MPI::MPI_C>)

# The program as users run it, judged by NumPy.
find_program(python_on_path python3)
foreach(modules IN ITEMS "numpy, selenium" numpy)
  foreach(python IN ITEMS ${python_on_path} /usr/bin/python3)
    execute_process(COMMAND ${python} -c "import ${modules}" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    if(NOT failed AND NOT halocline_python)
      set(halocline_python ${python})
    endif()
  endforeach()
endforeach()
if(NOT halocline_python)
  message(FATAL_ERROR "The tests need python3 with NumPy; 'ci/setup --tests' installs them.")
endif()
list(JOIN halocline_vcluster " " vcluster)
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
set(program_environment "HALOCLINE_BIN=${PROJECT_BINARY_DIR}/bin" "HALOCLINE_MPIEXEC=${MPIEXEC_EXECUTABLE}"
                        "HALOCLINE_VCLUSTER=${vcluster}" "HALOCLINE_MPI=$<BOOL:${HALOCLINE_MPI}>"
                        "HALOCLINE_EMULATOR=${emulator}")
foreach(name IN ITEMS heat heat_errors heat_cluster wave topology probe probe_cluster fit fit_reference predict tour setup
                      failures start package mlfit mlfit_errors mlfit_reference mlfit_samples mlfit_toys
                      rlnc rlnc_errors rlnc_gaps
                      rlnc_reference products advise app validate farm analyze record balance scale scale_jobs scale_timings
                      report report_browser faults checkpoints manual users_files outputs layers clusters describe
                      device hdf5 languages)
  halocline_add_test(program/${name}
    COMMAND ${halocline_python} -B "${CMAKE_CURRENT_SOURCE_DIR}/program/test_${name}.py"
    ENVIRONMENT ${program_environment}
    TIMEOUT 400)
endforeach()
add_subdirectory(bindings)

# The others run side by side. These need free cores: they judge where work goes, measure, or yield a million times.
get_property(alone DIRECTORY PROPERTY TESTS)
list(FILTER alone INCLUDE REGEX "^(program/(balance|record|probe|probe_cluster)|endurance/[23])$")
set_tests_properties(${alone} PROPERTIES RUN_SERIAL ON)

# These keep several ranks computing for minutes under the sanitizers, and two of them at once starve each other.
get_property(busy DIRECTORY PROPERTY TESTS)
list(FILTER busy INCLUDE REGEX "^mlfit/[^1]")
if(busy)
  set_tests_properties(${busy} PROPERTIES PROCESSORS 2)
endif()

add_subdirectory(fuzz)
add_subdirectory(simgrid)
