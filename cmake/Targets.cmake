include(CheckCXXCompilerFlag)
include(GNUInstallDirs)

# Contraction is off because the compiler would fuse a loop's vector body and its remainder differently.
set(halocline_flags -Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off)
if(NOT halocline_gpu_backend) # whose device compiler refuses it
  list(APPEND halocline_flags -fopenmp-simd)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  list(APPEND halocline_flags -Wno-unknown-cuda-version)
endif()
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

# For the targets that hold the kernels of heat and wave. The address sanitizer's check of scopes keeps each of their
# vectors in memory, and a probe then takes minutes. The tests' own stencils keep that check.
if(CMAKE_CXX_FLAGS_DEBUG MATCHES "-fsanitize=")
  set(halocline_stencil_flags $<$<CONFIG:Debug>:-O2> $<$<CONFIG:Debug>:-fno-sanitize-address-use-after-scope>)
endif()

# With shared libraries, an installation finds its own wherever it is moved.
if(PROJECT_IS_TOP_LEVEL AND BUILD_SHARED_LIBS AND NOT DEFINED CMAKE_INSTALL_RPATH)
  set(CMAKE_INSTALL_RPATH "$ORIGIN" "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED CMAKE_INSTALL_RPATH_USE_LINK_PATH)
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # and its dependencies, without their modules
endif()

# A wheel has the program, and what that looks for beside itself, but not the libraries.
if(SKBUILD)
  set(halocline_beside_program "${SKBUILD_DATA_DIR}/")
  set(halocline_with_program COMPONENT wheel)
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

# halocline_compile_other(TARGET): the same for C and Fortran.
function(halocline_compile_other target)
  set(flags -Wall -Wextra -ffp-contract=off $<$<BOOL:${HALOCLINE_WERROR}>:-Werror>)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANG_AND_ID:C,GNU,Clang>:${flags};-std=c99;-pedantic>"
    "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:${flags};-std=f2018;-Wno-compare-reals>")
endfunction()

# halocline_unite(TARGET): compiles its sources as one, since most of the time goes on the libraries' headers. So no two of
# them may define the same name, even privately.
function(halocline_unite target)
  if(HALOCLINE_UNITE)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>) # takes them for headers
  endif()
endfunction()
