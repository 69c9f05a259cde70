halocline_workload(heat USES kernels/diffusion kernels/copy comm/probe)
