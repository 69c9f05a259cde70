halocline_add_layer(kernels
  src/block.cpp
  src/diffusion.cpp
  src/scaled_copy.cpp
  src/tiling.cpp)
target_link_libraries(halocline_kernels
  PUBLIC halocline::mpi_models Kokkos::kokkos
  PRIVATE Kokkos::kokkoskernels fmt::fmt)
