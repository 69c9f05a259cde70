# The device code: on Kokkos's GPU if it has one, and otherwise on the pretend device.
add_library(halocline_test_device INTERFACE)
target_compile_definitions(halocline_test_device INTERFACE HALOCLINE_TEST_DEVICE)
if(NOT halocline_gpu_backend)
  add_library(halocline_pretend_device STATIC ../support/pretend_device.cpp)
  halocline_compile(halocline_pretend_device)
  target_include_directories(halocline_pretend_device PUBLIC ..)
  target_link_libraries(halocline_pretend_device PUBLIC Kokkos::kokkos)
  target_link_libraries(halocline_test_device INTERFACE halocline_pretend_device)

  # The program as halocline-cuda is, but for its device code. These objects take the place of the library's.
  get_property(device_sources GLOBAL PROPERTY halocline_device_sources)
  add_executable(test-pretend "${PROJECT_SOURCE_DIR}/drivers/cli/main.cpp" ${device_sources})
  halocline_compile(test-pretend)
  halocline_unite(test-pretend)
  target_compile_definitions(test-pretend PRIVATE HALOCLINE_BACKEND=cuda HALOCLINE_DEVICE_SPACE=test::Pretend)
  target_compile_options(test-pretend PRIVATE ${halocline_stencil_flags} "SHELL:-include support/pretend_device.hpp")
  target_link_libraries(test-pretend PRIVATE halocline::drivers halocline_pretend_device)

  add_executable(test-planted planted.cpp)
  halocline_compile(test-planted)
  target_link_libraries(test-planted PRIVATE halocline::comm halocline_pretend_device)
endif()

halocline_add_test_program(device
  SOURCES ../comm/halo_properties.cpp ../comm/index_map_properties.cpp ../support/allocations.cpp 
          ../solvers/stencil_properties.cpp halo.cpp heat.cpp
  LIBRARIES halocline::solvers halocline_mpi_test_main halocline_test_device
  RANKS 1 2 3 4 2+1 3+2)
set_source_files_properties(../support/allocations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_options(test-device PRIVATE LINKER:--export-dynamic) # it answers in MPI's place
if(products IN_LIST halocline_SOLVERS)
  target_sources(test-device PRIVATE products.cpp)
endif()
