halocline_workload(SOURCES description.cpp schedule.cpp workload.cpp NEEDS tomlplusplus)
