halocline_workload(balance USES solvers/chunks)
