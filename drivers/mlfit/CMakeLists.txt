set(model_path "${PROJECT_SOURCE_DIR}/examples/mlfit/benchmark.toml")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${model_path}")
file(READ "${model_path}" model_text)
configure_file(benchmark_model.cpp.in benchmark_model.cpp @ONLY)

halocline_workload(
  SOURCES "${CMAKE_CURRENT_BINARY_DIR}/benchmark_model.cpp" fit.cpp formula.cpp minuit.cpp model_file.cpp objective.cpp
          projections.cpp report.cpp run.cpp sample.cpp save_events.cpp schedule.cpp weights.cpp workload.cpp
  NEEDS Minuit2 tomlplusplus Random123
  LIBRARIES halocline_likelihood Minuit2::Minuit2)
