halocline_workload(rlnc NEEDS Random123 USES kernels/perceptron comm/fields)
