# The kernels of the matmul and matvec workloads. They serve the program, and are not installed.
add_library(halocline_product STATIC EXCLUDE_FROM_ALL
  blas.cpp
  matrix.cpp
  multiply.cpp)
halocline_compile(halocline_product)
target_include_directories(halocline_product PUBLIC ..)
target_link_libraries(halocline_product PUBLIC halocline::kernels PRIVATE ${kokkos_kernels} ${CMAKE_DL_LIBS})
