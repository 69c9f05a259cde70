halocline_workload(pattern USES comm/probe)
