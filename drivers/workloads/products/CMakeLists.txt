halocline_workload(matmul matvec NEEDS KokkosKernels USES solvers/products)
