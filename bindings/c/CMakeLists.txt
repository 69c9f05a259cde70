set(why_not "")
if(NOT HALOCLINE_MPI)
  set(why_not "its calls take an MPI communicator, and the build has no MPI")
elseif(halocline_comm_alone)
  set(why_not "it works on the host's memory, and nvcc cannot compile it; use Clang, or a Kokkos without CUDA")
elseif(HALOCLINE_C)
  halocline_check_shareable(Kokkos::kokkoscore fmt::fmt)
endif()
halocline_optional(C "the library for C" "${why_not}")
if(NOT halocline_HAS_C)
  return()
endif()

add_library(halocline_c SHARED calls.cpp cells.cpp files.cpp plans.cpp)
add_library(halocline::c ALIAS halocline_c)
halocline_compile(halocline_c)
halocline_unite(halocline_c)
halocline_show_headers("${CMAKE_CURRENT_BINARY_DIR}/public" . "${CMAKE_CURRENT_SOURCE_DIR}/halocline.h")
halocline_show_headers("${CMAKE_CURRENT_BINARY_DIR}/layer" c "${CMAKE_CURRENT_SOURCE_DIR}/calls.hpp")
target_compile_options(halocline_c PRIVATE -fno-semantic-interposition -fno-tree-vectorize) # its loops have 2 or 3 turns
target_include_directories(halocline_c PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/layer"
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/public> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(halocline_c PRIVATE halocline::comm PUBLIC $<BUILD_INTERFACE:MPI::MPI_C>)
# It shows only its own names, so the Kokkos inside it cannot meet another.
target_link_options(halocline_c PRIVATE LINKER:--as-needed LINKER:-Bsymbolic-functions
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(halocline_c PROPERTIES OUTPUT_NAME halocline EXPORT_NAME c LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

install(TARGETS halocline_c EXPORT halocline_c)
install(FILES halocline.h TYPE INCLUDE)

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig"
  OUTPUT_VARIABLE from_pc_to_headers)
configure_file(halocline.pc.in halocline.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/halocline.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
