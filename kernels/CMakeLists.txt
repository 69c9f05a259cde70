halocline_add_layer(kernels
  src/block.cpp
  src/diffusion.cpp
  src/scaled_copy.cpp
  src/tiling.cpp)
target_link_libraries(halocline_kernels
  PUBLIC halocline::mpi_models Kokkos::kokkos
  PRIVATE fmt::fmt)
if(KokkosKernels_FOUND)
  if(TARGET Kokkos::kokkoskernels)
    target_link_libraries(halocline_kernels PRIVATE Kokkos::kokkoskernels)
  else() # its name inside Trilinos
    target_link_libraries(halocline_kernels PRIVATE KokkosKernels::all_libs)
  endif()
  set_source_files_properties(src/scaled_copy.cpp PROPERTIES COMPILE_DEFINITIONS HALOCLINE_HAS_KOKKOS_KERNELS)
endif()

if(Random123_FOUND)
  add_subdirectory(likelihood)
  add_subdirectory(perceptron)
endif()
