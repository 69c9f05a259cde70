halocline_workload(rlnc NEEDS Random123 USES solvers/ensemble)
