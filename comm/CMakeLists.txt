halocline_add_layer(comm
  src/array_file.cpp
  src/balancer.cpp
  src/communicator.cpp
  src/detail/chunk_table.cpp
  src/detail/control_group.cpp
  src/detail/directory.cpp
  src/detail/failure.cpp
  src/detail/field_checks.cpp
  src/detail/panel_store.cpp
  src/detail/region.cpp
  src/detail/routes.cpp
  src/detail/window_heap.cpp
  src/exchange.cpp
  src/grid.cpp
  src/halo.cpp
  src/hardware.cpp
  src/index_map.cpp
  src/launch.cpp
  src/link_probe.cpp
  src/master_worker.cpp
  src/output.cpp
  src/pipeline.cpp
  src/protocol_probe.cpp
  src/runtime.cpp
  src/task_farm.cpp
  src/timers.cpp
  src/topology.cpp
  src/trace.cpp
  src/trace/log.cpp
  src/trace/thread_clock.cpp)
target_link_libraries(halocline_comm
  PUBLIC halocline::mpi_models Kokkos::kokkos
  PRIVATE hwloc::hwloc fmt::fmt)
set_source_files_properties(src/launch.cpp PROPERTIES COMPILE_DEFINITIONS "HALOCLINE_MPIEXEC=\"${MPIEXEC_EXECUTABLE}\"")

# The two implementations of src/detail/mpi.hpp.
if(HALOCLINE_MPI)
  target_sources(halocline_comm PRIVATE
    src/mpi/comm.cpp src/mpi/file.cpp src/mpi/from_mpi.cpp src/mpi/requests.cpp src/mpi/window.cpp)
  target_link_libraries(halocline_comm PRIVATE MPI::MPI_C)
  add_subdirectory(recorder)
  add_subdirectory(shims)
else()
  target_sources(halocline_comm PRIVATE src/no_mpi/comm.cpp src/no_mpi/file.cpp)
endif()
halocline_unite(halocline_comm)
