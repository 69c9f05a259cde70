halocline_workload(SOURCES calibration.cpp rounds.cpp run.cpp schedule.cpp tuning.cpp workload.cpp)
