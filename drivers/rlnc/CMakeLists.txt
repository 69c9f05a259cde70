halocline_workload(
  SOURCES apply.cpp checkpoint.cpp dataset.cpp encoding.cpp ensemble_file.cpp report.cpp ring.cpp schedule.cpp
          training.cpp trials.cpp workload.cpp
  NEEDS Random123
  LIBRARIES halocline_perceptron)
