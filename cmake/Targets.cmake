include(CheckCXXCompilerFlag)
include(GNUInstallDirs)

# Contraction is off because the compiler would fuse a loop's vector body and its remainder differently.
set(halocline_flags -Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off -fopenmp-simd)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12")
  list(APPEND halocline_flags -Wno-restrict) # GCC 12 gives it for plain std::string code
endif()
if(HALOCLINE_WERROR)
  list(APPEND halocline_flags -Werror)
endif()
if(HALOCLINE_ARCH)
  string(MAKE_C_IDENTIFIER "halocline_march_${HALOCLINE_ARCH}" has_march)
  check_cxx_compiler_flag(-march=${HALOCLINE_ARCH} ${has_march})
  if(${has_march})
    set(halocline_processor_flag -march=${HALOCLINE_ARCH})
  else() # POWER, and Arm's processor names
    set(halocline_processor_flag -mcpu=${HALOCLINE_ARCH})
  endif()
endif()

# With shared libraries, an installation finds its own wherever it is moved.
if(PROJECT_IS_TOP_LEVEL AND BUILD_SHARED_LIBS AND NOT DEFINED CMAKE_INSTALL_RPATH)
  set(CMAKE_INSTALL_RPATH "$ORIGIN" "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED CMAKE_INSTALL_RPATH_USE_LINK_PATH)
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # and its dependencies, without their modules
endif()

# halocline_compile(TARGET [PORTABLE]): every target of the project is compiled alike, but a portable one for any
# processor. Nothing of this reaches a user's own targets.
function(halocline_compile target)
  target_compile_options(${target} PRIVATE ${halocline_flags})
  if(NOT PORTABLE IN_LIST ARGN)
    target_compile_options(${target} PRIVATE ${halocline_processor_flag})
  endif()
  target_compile_definitions(${target} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endfunction()

# halocline_unite(TARGET), once it has all its sources: compiles those of each folder as one, since most of the time goes
# on the libraries' headers. So no two sources of a folder may define the same name, even privately.
function(halocline_unite target)
  if(NOT HALOCLINE_UNITE)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>) # takes them for headers
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# halocline_add_layer(NAME SOURCE...): the library halocline::NAME, whose headers are in ./include.
function(halocline_add_layer name)
  add_library(halocline_${name} ${ARGN})
  add_library(halocline::${name} ALIAS halocline_${name})
  halocline_compile(halocline_${name})
  target_compile_features(halocline_${name} PUBLIC cxx_std_20)
  target_include_directories(halocline_${name} PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  set_target_properties(halocline_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  install(TARGETS halocline_${name} EXPORT halocline)
  if(NOT HALOCLINE_MPI)
    set(without_mpi PATTERN from_mpi.hpp EXCLUDE)
  endif()
  install(DIRECTORY include/ TYPE INCLUDE ${without_mpi})
endfunction()
