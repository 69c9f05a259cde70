halocline_workload(SOURCES schedule.cpp workload.cpp NEEDS KokkosKernels)
