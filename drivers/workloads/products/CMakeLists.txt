halocline_workload(matmul matvec NEEDS KokkosKernels USES kernels/product comm/streams comm/probe)
