halocline_layer()

halocline_box(backend PRIVATE Kokkos::kokkos)
halocline_box(event_log USES mpi_models/trace)

# The two implementations of runtime/detail/mpi.hpp.
if(HALOCLINE_MPI)
  file(GLOB calls CONFIGURE_DEPENDS runtime/mpi/*.cpp)
  set(backend PRIVATE MPI::MPI_C ${CMAKE_DL_LIBS})
else()
  file(GLOB calls CONFIGURE_DEPENDS runtime/no_mpi/*.cpp)
  set(backend WITHOUT from_mpi.hpp)
endif()
halocline_box(runtime USES comm/backend comm/event_log TEMPLATES plain.hpp SOURCES ${calls} ${backend} PRIVATE hwloc::hwloc)
# Not a definition, whose quotes Kokkos's launcher of nvcc would eat.
file(CONFIGURE OUTPUT generated/launcher_path.hpp CONTENT [[inline constexpr auto launcher_path = "@MPIEXEC_EXECUTABLE@";]] @ONLY)
target_include_directories(${box} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")

if(ParallelHDF5_FOUND)
  halocline_box(files USES comm/runtime WITHOUT detail/no_hdf5.cpp PRIVATE ParallelHDF5::ParallelHDF5)
else()
  halocline_box(files USES comm/runtime WITHOUT detail/hdf5.cpp)
endif()
halocline_box(farm USES comm/runtime mpi_models/policies)
halocline_box(exchange USES comm/runtime)
halocline_box(streams USES comm/exchange)
halocline_box(balancer USES comm/exchange mpi_models/policies)
halocline_box(fields USES comm/exchange
  TEMPLATES copy.hpp device_kernels.hpp device_sum.hpp executor.hpp executor_of.hpp field_layout.hpp fill_walls.hpp
            grid_geometry.hpp halo_arguments.hpp halo_plan.hpp halo_step.hpp kokkos_versions.hpp
            make_field.hpp reductions.hpp runs.hpp)
# Kokkos is for the users of these two. If fields passed it on, Kokkos would send the sources of arrays to nvcc.
halocline_box(arrays USES comm/fields comm/files INTERFACE Kokkos::kokkos)
halocline_box(probe USES comm/exchange)

if(HALOCLINE_MPI)
  add_subdirectory(recorder)
endif()
