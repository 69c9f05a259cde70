# The library that `halocline record` preloads into other programs. It brings none of our dependencies into them, and
# where it can it has its own copy of the C++ library, since theirs may be newer.
include(Wrappers.cmake)
halocline_write_wrappers("${CMAKE_CURRENT_BINARY_DIR}/wrappers.inc")
add_library(halocline_recorder MODULE
  entries.cpp life.cpp polls.cpp recorder.cpp wrappers.cpp
  ../event_log/detail/log.cpp ../event_log/detail/thread_clock.cpp)
halocline_compile(halocline_recorder PORTABLE)
halocline_unite(halocline_recorder)
set_target_properties(halocline_recorder PROPERTIES HALOCLINE_LAYER comm)
target_include_directories(halocline_recorder PRIVATE
  "${CMAKE_CURRENT_BINARY_DIR}" $<TARGET_PROPERTY:halocline-comm-runtime,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(halocline_recorder PRIVATE MPI::MPI_C ${CMAKE_DL_LIBS})
target_compile_options(halocline_recorder PRIVATE -fno-sanitize=all)
target_link_options(halocline_recorder PRIVATE
  -fno-sanitize=all LINKER:-z,nodelete "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ halocline_has_static_cxx)
if(halocline_has_static_cxx)
  target_link_options(halocline_recorder PRIVATE -static-libstdc++)
endif()
set_target_properties(halocline_recorder PROPERTIES
  PREFIX "" OUTPUT_NAME recorder LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec/halocline")
install(TARGETS halocline_recorder DESTINATION ${halocline_beside_program}libexec/halocline ${halocline_with_program})
