halocline_add_layer(comm
  src/array_file.cpp
  src/communicator.cpp
  src/detail/box_copy.cpp
  src/detail/mpi_comm.cpp
  src/detail/mpi_file.cpp
  src/detail/mpi_window.cpp
  src/detail/routes.cpp
  src/detail/window_heap.cpp
  src/exchange.cpp
  src/halo.cpp
  src/hardware.cpp
  src/link_probe.cpp
  src/runtime.cpp
  src/topology.cpp)
target_link_libraries(halocline_comm
  PUBLIC halocline::mpi_models Kokkos::kokkos
  PRIVATE MPI::MPI_C hwloc::hwloc fmt::fmt)
