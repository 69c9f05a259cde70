halocline_workload(balance USES drivers/workloads/heat comm/balancer)
