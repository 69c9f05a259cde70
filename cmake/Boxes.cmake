# A layer is one library. Its folders, the boxes, are targets of their own, and each is shown only the headers of the
# boxes that it uses. So an include that breaks the layers does not compile. docs/architecture.md has the picture.

# Makes `#include <PATH/name.hpp>` find each header, from `view`. One line there names the header in the source tree.
function(halocline_show_headers view path)
  file(GLOB_RECURSE stale "${view}/*")
  foreach(header IN LISTS ARGN)
    cmake_path(GET header FILENAME name)
    cmake_path(SET shown NORMALIZE "${view}/${path}/${name}")
    file(CONFIGURE OUTPUT "${shown}" CONTENT "#include \"@header@\"\n" @ONLY)
    list(REMOVE_ITEM stale "${shown}")
  endforeach()
  if(stale)
    file(REMOVE ${stale})
  endif()
endfunction()

# halocline_layer([STATIC]): the library halocline::NAME of this folder, for the boxes that follow.
macro(halocline_layer)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME layer)
  add_library(halocline_${layer} ${ARGN})
  add_library(halocline::${layer} ALIAS halocline_${layer})
  target_compile_features(halocline_${layer} PUBLIC cxx_std_20)
  target_include_directories(halocline_${layer} PUBLIC $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  set_target_properties(halocline_${layer} PROPERTIES EXPORT_NAME ${layer} LINKER_LANGUAGE CXX)
  if(NOT layer STREQUAL drivers)
    install(TARGETS halocline_${layer} EXPORT halocline)
  endif()
endmacro()

# halocline_box(FOLDER ...) compiles the sources in FOLDER and FOLDER/detail, and sets `box` to their target. The headers
# in FOLDER are public; those in FOLDER/detail are "FOLDER/detail/name.hpp" to the boxes of this layer that use it.
#   USES       boxes, as LAYER/FOLDER
#   PUBLIC     packages' targets that its headers need
#   INTERFACE  those that only headers need which its own sources do not include
#   PRIVATE    those that its sources need
#   HEADERS_OF the same, for packages that are only headers
#   NEEDS      optional packages; without one of them, the box is left out and `box` is empty
#   PATH       by which its public headers are included, if not halocline/LAYER
#   TEMPLATES  the headers in FOLDER/detail that its public ones include
#   SOURCES    more of them
#   WITHOUT    files to leave out
#   INTERNAL   its headers are not installed
function(halocline_box folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg INTERNAL PATH "USES;PUBLIC;INTERFACE;PRIVATE;HEADERS_OF;NEEDS;TEMPLATES;SOURCES;WITHOUT")
  set(box "" PARENT_SCOPE)
  foreach(package IN LISTS arg_NEEDS)
    if(NOT ${package}_FOUND)
      return()
    endif()
  endforeach()
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  string(REGEX REPLACE "/$" "" folder "${folder}")
  cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE name)
  string(REPLACE / - box "halocline-${name}")
  set(box ${box} PARENT_SCOPE)
  if(NOT arg_PATH)
    set(arg_PATH halocline/${layer})
  endif()

  file(GLOB headers CONFIGURE_DEPENDS "${folder}/*.hpp")
  file(GLOB details CONFIGURE_DEPENDS "${folder}/detail/*.hpp")
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp" "${folder}/detail/*.cpp")
  foreach(file IN LISTS arg_WITHOUT)
    list(REMOVE_ITEM headers "${folder}/${file}")
    list(REMOVE_ITEM sources "${folder}/${file}")
  endforeach()
  if(sources)
    set(scope PUBLIC)
    add_library(${box} OBJECT ${sources} ${arg_SOURCES})
    halocline_compile(${box})
    halocline_unite(${box})
    list(FILTER sources INCLUDE REGEX "on_device[.]cpp$") # objects of their own, which a test can replace
    set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    set_property(GLOBAL APPEND PROPERTY halocline_device_sources ${sources})
    set_target_properties(${box} PROPERTIES HALOCLINE_LAYER ${layer} POSITION_INDEPENDENT_CODE ON)
    target_link_libraries(${box} PRIVATE ${arg_PRIVATE} ${arg_HEADERS_OF})
  else()
    set(scope INTERFACE)
    add_library(${box} INTERFACE)
  endif()

  set(view "${PROJECT_BINARY_DIR}/views/${box}")
  cmake_path(GET folder FILENAME leaf)
  halocline_show_headers("${view}/public" ${arg_PATH} ${headers})
  halocline_show_headers("${view}/layer" ${leaf}/detail ${details})
  target_include_directories(${box} ${scope}
    "${view}/public" "$<$<STREQUAL:$<TARGET_PROPERTY:HALOCLINE_LAYER>,${layer}>:${view}/layer>")
  target_link_libraries(${box} ${scope} ${arg_PUBLIC} INTERFACE ${arg_INTERFACE})
  foreach(used IN LISTS arg_USES)
    string(REPLACE / - used_box "halocline-${used}")
    target_link_libraries(${box} ${scope} ${used_box})
    string(REGEX REPLACE "/.*" "" used_layer ${used})
    if(NOT used_layer STREQUAL layer)
      target_link_libraries(halocline_${layer} PUBLIC halocline::${used_layer})
    endif()
  endforeach()
  target_link_libraries(halocline_${layer} PUBLIC $<BUILD_INTERFACE:${box}> ${arg_PUBLIC} ${arg_INTERFACE} PRIVATE ${arg_PRIVATE})

  if(NOT arg_INTERNAL)
    list(TRANSFORM arg_TEMPLATES PREPEND "${folder}/detail/")
    install(FILES ${headers} DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/${arg_PATH}")
    if(arg_TEMPLATES)
      install(FILES ${arg_TEMPLATES} DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/${arg_PATH}/detail")
    endif()
    set_property(GLOBAL APPEND PROPERTY halocline_public_headers ${headers})
  endif()
endfunction()
