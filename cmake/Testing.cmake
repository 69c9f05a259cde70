# MPI tests, on this node and on the virtual cluster. Each has a time limit and is told the layout to expect, because
# the wrong launcher would start many jobs of one rank, and they would pass.

set(halocline_test_environment
  OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive OMP_PROC_BIND=false
  HWLOC_PLUGINS_BLACKLIST=hwloc_gl # see quickstart
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=^ofi,openib,uct,usnic OMPI_MCA_osc=^ucx
  OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo)

set(halocline_vcluster "${PROJECT_BINARY_DIR}/libexec/halocline/vcluster")
if(halocline_open_mpi)
  list(APPEND halocline_vcluster --mpi openmpi)
elseif(HALOCLINE_MPI)
  list(APPEND halocline_vcluster --mpi mpich)
  # Where ranks cannot read each other's memory, as under QEMU, UCX would send long messages over TCP within a node,
  # and MPI_Finalize could then hang (tests/rigs/finfix.cpp).
  list(APPEND halocline_test_environment
    UCX_TLS=self,sm UCX_NET_DEVICES=lo HYDRA_IFACE=lo LD_PRELOAD=${PROJECT_BINARY_DIR}/libexec/halocline/nap.so)
endif()

if(halocline_HAS_PYTHON)
  set(halocline_run_python env "PYTHONPATH=${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/tests/program" "${halocline_interpreter}" -B)
endif()
if(halocline_HAS_FORTRAN)
  find_package(MPI REQUIRED COMPONENTS Fortran)
endif()

# halocline_add_test(NAME COMMAND ... [ENVIRONMENT ...] [TIMEOUT SECONDS]); exit status 77 means skipped.
function(halocline_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" TIMEOUT "COMMAND;ENVIRONMENT")
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 240)
  endif()
  if(CMAKE_CROSSCOMPILING_EMULATOR)
    math(EXPR arg_TIMEOUT "5 * ${arg_TIMEOUT}")
  endif()
  add_test(NAME ${name} COMMAND ${arg_COMMAND})
  set_tests_properties(${name} PROPERTIES
    TIMEOUT ${arg_TIMEOUT} SKIP_RETURN_CODE 77 ENVIRONMENT "${halocline_test_environment};${arg_ENVIRONMENT}")
endfunction()

# halocline_add_mpi_test(NAME RANKS COMMAND...), where RANKS is a count, or one for each virtual node as in 3+1.
# A build without MPI keeps the tests of one rank.
function(halocline_add_mpi_test name ranks)
  if(NOT HALOCLINE_MPI)
    if(NOT ranks STREQUAL 1)
      return()
    endif()
    set(launcher "")
  elseif(ranks MATCHES "[+]")
    string(REPLACE "+" ";" counts ${ranks})
    list(LENGTH counts nodes)
    list(JOIN counts "," counts)
    set(launcher ${halocline_vcluster} ${nodes} ${counts} --)
  else()
    set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS})
  endif()
  halocline_add_test(${name}/${ranks} COMMAND ${launcher} ${CMAKE_CROSSCOMPILING_EMULATOR} ${ARGN}
    ENVIRONMENT HALOCLINE_EXPECTED_RANKS=${ranks})
endfunction()
