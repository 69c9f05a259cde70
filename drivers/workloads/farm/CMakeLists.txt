halocline_workload(farm NEEDS Random123 USES solvers/drift)
