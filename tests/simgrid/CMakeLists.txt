# The library's communication patterns for smpirun, which loads a copy of them for each rank. ci/matrix runs them.
find_path(halocline_smpi_headers smpi/smpi.h)
find_library(halocline_simgrid simgrid)
if(NOT HALOCLINE_MPI OR BUILD_SHARED_LIBS OR NOT halocline_smpi_headers OR NOT halocline_simgrid)
  return()
endif()

# The box that calls MPI is compiled again, against SimGrid's; the rest is taken as it is.
get_target_property(runtime halocline-comm-runtime SOURCES)
add_library(simgrid-patterns MODULE EXCLUDE_FROM_ALL patterns.cpp ${runtime})
halocline_compile(simgrid-patterns)
add_dependencies(simgrid-patterns halocline_comm)
target_compile_definitions(simgrid-patterns PRIVATE SMPI_NO_OVERRIDE_MALLOC)
set_target_properties(simgrid-patterns PROPERTIES HALOCLINE_LAYER comm)
target_include_directories(simgrid-patterns PRIVATE
  $<TARGET_PROPERTY:halocline_comm,INTERFACE_INCLUDE_DIRECTORIES> "${PROJECT_BINARY_DIR}/comm/generated")
target_include_directories(simgrid-patterns SYSTEM PRIVATE "${halocline_smpi_headers}/smpi")
target_link_libraries(simgrid-patterns PRIVATE
  $<TARGET_FILE:halocline_comm> halocline::mpi_models Kokkos::kokkos hwloc::hwloc fmt::fmt ${halocline_simgrid})
target_link_options(simgrid-patterns PRIVATE LINKER:-Bsymbolic)
