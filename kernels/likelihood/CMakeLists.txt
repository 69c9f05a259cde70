# The kernels of the mlfit workload. They serve the program, and are not installed.
file(GLOB shape_sources CONFIGURE_DEPENDS shapes/*.cpp)
foreach(source IN LISTS shape_sources)
  cmake_path(GET source STEM name)
  string(APPEND shape_declarations "extern const Shape ${name};\n")
  string(APPEND shape_addresses "&shapes::${name}, ")
endforeach()
configure_file(all_shapes.cpp.in all_shapes.cpp @ONLY)

add_library(halocline_likelihood STATIC EXCLUDE_FROM_ALL
  ${shape_sources}
  "${CMAKE_CURRENT_BINARY_DIR}/all_shapes.cpp"
  events.cpp
  generator.cpp
  histogram.cpp
  likelihood.cpp
  model.cpp
  plan.cpp
  sweep.cpp
  taylor.cpp)
halocline_compile(halocline_likelihood)
target_compile_options(halocline_likelihood PRIVATE -fno-math-errno)
target_include_directories(halocline_likelihood PUBLIC ..)
target_link_libraries(halocline_likelihood PUBLIC halocline::kernels PRIVATE Random123::Random123 fmt::fmt)
