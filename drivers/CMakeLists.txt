halocline_layer(STATIC)
add_compile_definitions(HALOCLINE_VERSION="${PROJECT_VERSION}")

# halocline_drivers_box(FOLDER ...): as halocline_box, for headers that are included by their path in drivers/.
macro(halocline_drivers_box folder)
  cmake_path(APPEND CMAKE_CURRENT_SOURCE_DIR ${folder} OUTPUT_VARIABLE path)
  cmake_path(RELATIVE_PATH path BASE_DIRECTORY "${PROJECT_SOURCE_DIR}/drivers")
  string(REGEX REPLACE "/[.]$" "" path "${path}")
  halocline_box(${folder} INTERNAL PATH ${path} ${ARGN})
endmacro()

if(OTF2_FOUND)
  set(options PRIVATE OTF2::OTF2 WITHOUT no_otf2.cpp)
else()
  set(options WITHOUT otf2.cpp)
  message(STATUS "Halocline: OTF2 was not found, so traces are exported only for Perfetto")
endif()
halocline_drivers_box(formats USES base/tables comm/arrays kernels/block mpi_models/trace ${options})

halocline_drivers_box(launch USES base/tables comm/runtime WITHOUT count_ranks.cpp)
target_compile_definitions(${box} PRIVATE HALOCLINE_MPIEXEC="${MPIEXEC_EXECUTABLE}")
add_executable(count-ranks launch/count_ranks.cpp)
halocline_compile(count-ranks PORTABLE)
target_link_libraries(count-ranks PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(count-ranks PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec/halocline")
install(TARGETS count-ranks DESTINATION ${halocline_beside_program}libexec/halocline ${halocline_with_program})

include(report/assets.cmake)
halocline_drivers_box(report USES drivers/formats mpi_models/simulator)
target_include_directories(${box} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")

include(Workloads)
halocline_drivers_box(workloads USES drivers/report drivers/launch mpi_models/advice solvers/stencil HEADERS_OF CLI11::CLI11)
halocline_add_workloads(heat wave products mlfit rlnc farm balance pattern app recording)

halocline_drivers_box(study USES drivers/workloads mpi_models/logs)
halocline_drivers_box(cli USES drivers/study comm/fields comm/probe kernels/copy HEADERS_OF CLI11::CLI11 WITHOUT main.cpp)

# These mostly wait for others, and build a quarter sooner so.
foreach(folder IN ITEMS launch study cli)
  target_compile_options(halocline-drivers-${folder} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

# The tour looks for the virtual cluster and a machine file beside the program, in the build tree as in an installation.
configure_file(launch/vcluster "${PROJECT_BINARY_DIR}/libexec/halocline/vcluster" COPYONLY)
file(GLOB machines CONFIGURE_DEPENDS ../examples/machines/*.json)
foreach(machine IN LISTS machines)
  cmake_path(GET machine FILENAME name)
  configure_file("${machine}" "${PROJECT_BINARY_DIR}/share/halocline/machines/${name}" COPYONLY)
endforeach()
install(PROGRAMS launch/vcluster DESTINATION ${halocline_beside_program}libexec/halocline ${halocline_with_program})
install(DIRECTORY ../examples/apps ../examples/machines ../examples/mlfit
  DESTINATION ${halocline_beside_program}share/halocline ${halocline_with_program})

function(halocline_add_program name backend)
  add_executable(${name} cli/main.cpp)
  halocline_compile(${name})
  target_compile_definitions(${name} PRIVATE HALOCLINE_BACKEND=${backend})
  target_link_libraries(${name} PRIVATE halocline::drivers)
  add_dependencies(${name} count-ranks)
  if(NOT SKBUILD)
    install(TARGETS ${name} DESTINATION bin)
  elseif(name STREQUAL halocline OR backend STREQUAL cuda)
    install(TARGETS ${name} DESTINATION "${SKBUILD_SCRIPTS_DIR}" ${halocline_with_program})
  endif()
endfunction()

foreach(backend IN LISTS halocline_backends halocline_gpu_backend)
  halocline_add_program(halocline-${backend} ${backend})
endforeach()
list(GET halocline_backends -1 best)
halocline_add_program(halocline ${best})
