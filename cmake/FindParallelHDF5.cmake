# Finds an HDF5 that was built for the MPI in use, and defines ParallelHDF5::ParallelHDF5. CMake's own module takes a
# serial one, or another MPI's, without complaint. ParallelHDF5_MPI is Debian's name for the MPI: openmpi or mpich.
find_path(ParallelHDF5_INCLUDE_DIR H5pubconf.h HINTS ${HDF5_ROOT} ENV HDF5_ROOT ENV HDF5_DIR
  PATH_SUFFIXES hdf5/${ParallelHDF5_MPI} include)
find_library(ParallelHDF5_LIBRARY NAMES hdf5_${ParallelHDF5_MPI} hdf5 NAMES_PER_DIR
  HINTS "${ParallelHDF5_INCLUDE_DIR}/.." PATH_SUFFIXES lib lib64)
mark_as_advanced(ParallelHDF5_INCLUDE_DIR ParallelHDF5_LIBRARY)

set(ParallelHDF5_FOUND FALSE)
set(ParallelHDF5_WHY_NOT "no parallel HDF5 was found")
if(ParallelHDF5_INCLUDE_DIR AND ParallelHDF5_LIBRARY)
  file(STRINGS "${ParallelHDF5_INCLUDE_DIR}/H5pubconf.h" is_parallel REGEX "^#define H5_HAVE_PARALLEL 1")
  file(STRINGS "${ParallelHDF5_LIBRARY}" of_open_mpi REGEX "^ompi_mpi_comm_" LIMIT_COUNT 1)
  if(NOT is_parallel)
    set(ParallelHDF5_WHY_NOT "the HDF5 in ${ParallelHDF5_INCLUDE_DIR} is not parallel")
  elseif((of_open_mpi AND ParallelHDF5_MPI STREQUAL openmpi) OR NOT (of_open_mpi OR ParallelHDF5_MPI STREQUAL openmpi))
    set(ParallelHDF5_FOUND TRUE)
    set(ParallelHDF5_WHY_NOT "")
  else()
    set(ParallelHDF5_WHY_NOT "${ParallelHDF5_LIBRARY} is for another MPI")
  endif()
endif()

if(NOT ParallelHDF5_FOUND) # so that the next run looks again
  unset(ParallelHDF5_INCLUDE_DIR CACHE)
  unset(ParallelHDF5_LIBRARY CACHE)
elseif(NOT TARGET ParallelHDF5::ParallelHDF5)
  add_library(ParallelHDF5::ParallelHDF5 UNKNOWN IMPORTED)
  set_target_properties(ParallelHDF5::ParallelHDF5 PROPERTIES
    IMPORTED_LOCATION "${ParallelHDF5_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${ParallelHDF5_INCLUDE_DIR}"
    INTERFACE_LINK_LIBRARIES MPI::MPI_C)
endif()
