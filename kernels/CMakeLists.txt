# Unless packs are inlined, the sanitizers check each one that is passed, and a fit takes minutes.
if(CMAKE_CXX_FLAGS_DEBUG MATCHES "-fsanitize=")
  add_compile_options($<$<CONFIG:Debug>:-O2>)
endif()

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
    set(kokkos_kernels Kokkos::kokkoskernels)
  else() # its name inside Trilinos
    set(kokkos_kernels KokkosKernels::all_libs)
  endif()
  target_link_libraries(halocline_kernels PRIVATE ${kokkos_kernels})
  set_source_files_properties(src/scaled_copy.cpp PROPERTIES COMPILE_DEFINITIONS HALOCLINE_HAS_KOKKOS_KERNELS)
  add_subdirectory(product)
endif()

if(Random123_FOUND)
  add_subdirectory(likelihood)
  add_subdirectory(perceptron)
endif()
