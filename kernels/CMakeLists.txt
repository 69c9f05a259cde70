# Unless packs are inlined, the sanitizers check each one that is passed, and a fit takes minutes.
if(CMAKE_CXX_FLAGS_DEBUG MATCHES "-fsanitize=")
  add_compile_options($<$<CONFIG:Debug>:-O2>)
endif()

halocline_layer()

halocline_box(common USES mpi_models/geometry PUBLIC Kokkos::kokkos)
halocline_box(block USES kernels/common)
halocline_box(stencil PATH halocline/kernels/stencil USES kernels/common)
# Its boxes are written number by number, and reading them back as vectors stalls the processor.
target_compile_options(${box} PRIVATE -fno-tree-slp-vectorize)
halocline_box(diffusion USES kernels/block kernels/stencil)

halocline_box(copy USES kernels/common PRIVATE ${halocline_kokkos_kernels})
if(KokkosKernels_FOUND)
  target_compile_definitions(${box} PRIVATE HALOCLINE_HAS_KOKKOS_KERNELS)
endif()

halocline_box(product PATH halocline/kernels/product USES kernels/block
  NEEDS KokkosKernels PRIVATE ${halocline_kokkos_kernels} ${CMAKE_DL_LIBS})

halocline_box(perceptron PATH halocline/kernels/perceptron USES kernels/common
  NEEDS Random123 HEADERS_OF Random123::Random123)

# A shape is one file, and no other names it. It is not const, or Clang would copy it to a GPU, which lacks its code.
file(GLOB shapes CONFIGURE_DEPENDS likelihood/shapes/*.cpp)
foreach(source IN LISTS shapes)
  cmake_path(GET source STEM name)
  string(APPEND shape_declarations "extern Shape ${name};\n")
  string(APPEND shape_addresses "&shapes::${name}, ")
endforeach()
configure_file(likelihood/all_shapes.cpp.in all_shapes.cpp @ONLY)
halocline_box(likelihood PATH halocline/kernels/likelihood USES kernels/common
  NEEDS Random123 HEADERS_OF Random123::Random123 SOURCES ${shapes} "${CMAKE_CURRENT_BINARY_DIR}/all_shapes.cpp")
if(box)
  target_compile_options(${box} PRIVATE -fno-math-errno)
endif()

target_compile_options(halocline-kernels-diffusion PRIVATE ${halocline_stencil_flags})
