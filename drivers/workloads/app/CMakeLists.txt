halocline_workload(app NEEDS tomlplusplus)
