set(model_path "${PROJECT_SOURCE_DIR}/examples/mlfit/benchmark.toml")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${model_path}")
file(READ "${model_path}" model_text)
configure_file(benchmark_model.cpp.in benchmark_model.cpp @ONLY)

halocline_workload(mlfit NEEDS Minuit2 tomlplusplus Random123 USES solvers/model_text
  SOURCES "${CMAKE_CURRENT_BINARY_DIR}/benchmark_model.cpp")
