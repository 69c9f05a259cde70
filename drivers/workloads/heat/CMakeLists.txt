halocline_workload(heat USES solvers/heat)
