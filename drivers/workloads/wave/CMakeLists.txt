halocline_workload(wave USES solvers/wave)
