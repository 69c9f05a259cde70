halocline_workload(farm NEEDS Random123 USES kernels/perceptron comm/farm)
