halocline_layer()

halocline_box(event_log USES mpi_models/trace)

# The two implementations of runtime/detail/mpi.hpp.
if(HALOCLINE_MPI)
  file(GLOB calls CONFIGURE_DEPENDS runtime/mpi/*.cpp)
  set(backend PRIVATE MPI::MPI_C)
else()
  file(GLOB calls CONFIGURE_DEPENDS runtime/no_mpi/*.cpp)
  set(backend WITHOUT from_mpi.hpp)
endif()
halocline_box(runtime USES comm/event_log TEMPLATES plain.hpp SOURCES ${calls} ${backend} PRIVATE Kokkos::kokkos hwloc::hwloc)
target_compile_definitions(${box} PRIVATE HALOCLINE_MPIEXEC="${MPIEXEC_EXECUTABLE}")

halocline_box(files USES comm/runtime)
halocline_box(farm USES comm/runtime mpi_models/policies)
halocline_box(exchange USES comm/runtime)
halocline_box(streams USES comm/exchange)
halocline_box(balancer USES comm/exchange mpi_models/policies)
halocline_box(fields USES comm/exchange PUBLIC Kokkos::kokkos
  TEMPLATES field_ref.hpp grid_geometry.hpp kokkos_versions.hpp make_field.hpp workers.hpp)
halocline_box(probe USES comm/fields)

if(HALOCLINE_MPI)
  add_subdirectory(recorder)
endif()
