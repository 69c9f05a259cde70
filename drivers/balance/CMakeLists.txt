halocline_workload(SOURCES background.cpp report.cpp run.cpp schedule.cpp signals.cpp slabs.cpp workload.cpp)
