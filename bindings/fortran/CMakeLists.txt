# The module goes into the library for C, so that one set of flags serves both.
set(why_not "")
if(NOT halocline_HAS_C)
  set(why_not "the library for C is")
elseif(NOT CMAKE_Fortran_COMPILER_LOADED)
  set(why_not "no Fortran compiler was found; name one in FC")
elseif(HALOCLINE_FORTRAN)
  if(NOT halocline_fortran_2018 OR NOT halocline_fortran_expressions)
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    try_compile(halocline_fortran_2018 "${CMAKE_CURRENT_BINARY_DIR}/trial" "${CMAKE_CURRENT_SOURCE_DIR}/halocline.f90")
    try_compile(halocline_fortran_expressions "${CMAKE_CURRENT_BINARY_DIR}/trial" "${CMAKE_CURRENT_SOURCE_DIR}/trial.f90")
  endif()
  # Each compiler has its own descriptors.
  cmake_path(GET CMAKE_Fortran_COMPILER PARENT_PATH beside_compiler)
  find_file(halocline_fortran_header ISO_Fortran_binding.h NO_DEFAULT_PATH
    HINTS ${CMAKE_Fortran_IMPLICIT_LINK_DIRECTORIES} ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES} "${beside_compiler}/.."
    PATH_SUFFIXES include include/flang opt/compiler/include)
  if(NOT halocline_fortran_2018)
    set(why_not "${CMAKE_Fortran_COMPILER} lacks Fortran 2018's interoperability with C, which gfortran has from 12 on")
  elseif(NOT halocline_fortran_expressions)
    set(why_not "${CMAKE_Fortran_COMPILER} passes expressions to C wrongly, as gfortran 16.2 does; name another in FC")
  elseif(NOT halocline_fortran_header)
    set(why_not "its compiler's ISO_Fortran_binding.h was not found; give that in halocline_fortran_header")
  endif()
endif()
halocline_optional(FORTRAN "the module for Fortran" "${why_not}")
if(NOT halocline_HAS_FORTRAN)
  return()
endif()

find_package(MPI QUIET COMPONENTS Fortran) # for the installed package to offer its users

add_library(halocline_module OBJECT halocline.f90)
halocline_compile_other(halocline_module)
set_target_properties(halocline_module PROPERTIES
  POSITION_INDEPENDENT_CODE ON Fortran_MODULE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/modules")

# By its whole path, since the other headers of its folder are not for every C++ compiler.
file(CONFIGURE OUTPUT generated/fortran_binding.hpp CONTENT "#pragma GCC system_header\n#include \"@halocline_fortran_header@\"\n" @ONLY)
target_sources(halocline_c PRIVATE descriptors.cpp procedures.cpp steps.cpp $<TARGET_OBJECTS:halocline_module>)
target_include_directories(halocline_c PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")

# Not in include/ itself, since pkg-config drops a flag for /usr/include.
set(module_folder "${CMAKE_INSTALL_INCLUDEDIR}/halocline/fortran")
add_library(halocline_fortran INTERFACE)
add_library(halocline::fortran ALIAS halocline_fortran)
set_target_properties(halocline_fortran PROPERTIES EXPORT_NAME fortran)
target_link_libraries(halocline_fortran INTERFACE halocline::c)
add_dependencies(halocline_fortran halocline_module)
target_include_directories(halocline_fortran INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/modules> $<INSTALL_INTERFACE:${module_folder}>)
install(TARGETS halocline_fortran EXPORT halocline_c)
install(DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/modules/" DESTINATION "${module_folder}")
