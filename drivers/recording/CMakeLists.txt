halocline_workload(SOURCES schedule.cpp seating.cpp workload.cpp)
