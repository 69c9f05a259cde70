# The toolchain of `ci/matrix arm`: 64-bit Arm, with the libraries that ci/lib/arm.sh unpacks, run by QEMU.
include("${CMAKE_CURRENT_LIST_DIR}/SearchPath.cmake")
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_SYSROOT "${halocline_cache}/arm")
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -cpu neoverse-n1 -L "${CMAKE_SYSROOT}")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind IN ITEMS LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(ENV{PKG_CONFIG_SYSROOT_DIR} "${CMAKE_SYSROOT}")
set(ENV{PKG_CONFIG_LIBDIR} "${CMAKE_SYSROOT}/usr/lib/aarch64-linux-gnu/pkgconfig")

# This machine's MPICH starts the ranks, but its compiler wrapper would name the wrong library. Its programs complain
# that they cannot preload the tests' libraries, which are for the ranks.
set(MPI_EXECUTABLE_SUFFIX .mpich)
set(MPI_SKIP_COMPILER_WRAPPER ON)
set(MPI_C_LIB_NAMES mpich CACHE STRING "")
set(MPI_C_HEADER_DIR "${CMAKE_SYSROOT}/usr/include/aarch64-linux-gnu/mpich" CACHE PATH "")
set(MPI_mpich_LIBRARY "${CMAKE_SYSROOT}/usr/lib/aarch64-linux-gnu/libmpich.so" CACHE FILEPATH "")
