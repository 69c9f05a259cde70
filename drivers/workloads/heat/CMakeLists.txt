add_compile_options(${halocline_stencil_flags}) # the linker may take its copy of the stencil's kernels
halocline_workload(heat USES solvers/heat)
