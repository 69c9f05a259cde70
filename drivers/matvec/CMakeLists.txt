halocline_workload(SOURCES workload.cpp NEEDS KokkosKernels)
