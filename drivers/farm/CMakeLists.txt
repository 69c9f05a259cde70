halocline_workload(
  SOURCES costs.cpp drift.cpp drift_file.cpp report.cpp schedule.cpp training.cpp workload.cpp
  NEEDS Random123
  LIBRARIES halocline_perceptron)
