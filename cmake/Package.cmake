# What find_package(halocline) reads, and what CPack makes.
include(CMakePackageConfigHelpers)

set(config_folder "${CMAKE_INSTALL_LIBDIR}/cmake/halocline")
install(EXPORT halocline NAMESPACE halocline:: FILE haloclineTargets.cmake DESTINATION "${config_folder}")
if(halocline_HAS_C)
  install(EXPORT halocline_c NAMESPACE halocline:: FILE haloclineCTargets.cmake DESTINATION "${config_folder}")
endif()
configure_package_config_file(cmake/haloclineConfig.cmake.in haloclineConfig.cmake
  INSTALL_DESTINATION "${config_folder}" NO_SET_AND_CHECK_MACRO)
# Every release keeps the interface of those before it.
write_basic_package_version_file(haloclineConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/haloclineConfig.cmake" "${PROJECT_BINARY_DIR}/haloclineConfigVersion.cmake"
              cmake/Findhwloc.cmake cmake/Findlibcsv.cmake cmake/FindParallelHDF5.cmake
        DESTINATION "${config_folder}")

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_CONTACT "The Halocline developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "/[.]git$" "^${PROJECT_SOURCE_DIR}/(build|archives)/")
# A package for one processor says so: it stops with an illegal instruction on an older one.
set(CPACK_SYSTEM_NAME "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
if(HALOCLINE_ARCH)
  string(APPEND CPACK_SYSTEM_NAME "-${HALOCLINE_ARCH}")
endif()
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libfmt-dev, libhwloc-dev, iproute2")
include(CPack)
