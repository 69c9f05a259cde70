halocline_layer()

halocline_box(common USES kernels/common mpi_models/simulator)
halocline_box(stencil USES solvers/common kernels/stencil comm/fields comm/probe
  TEMPLATES arguments.hpp backend.hpp backend_of.hpp engine.hpp setting.hpp)
halocline_box(heat PATH halocline/solvers/heat USES solvers/stencil kernels/diffusion)
halocline_box(wave PATH halocline/solvers/wave USES solvers/stencil)
halocline_box(products PATH halocline/solvers/products USES solvers/common kernels/product comm/fields comm/streams comm/probe
  NEEDS KokkosKernels)
halocline_box(likelihood PATH halocline/solvers/likelihood USES solvers/common kernels/likelihood kernels/block comm/farm
  NEEDS Random123 Minuit2 PRIVATE Kokkos::kokkos $<TARGET_NAME_IF_EXISTS:Minuit2::Minuit2>) # whose prefix may have another
halocline_box(model_text INTERNAL PATH halocline/solvers/likelihood USES solvers/likelihood base/toml
  NEEDS Random123 Minuit2 tomlplusplus)
halocline_box(ensemble PATH halocline/solvers/ensemble USES solvers/common kernels/perceptron comm/fields
  NEEDS Random123)
halocline_box(drift PATH halocline/solvers/drift USES solvers/common kernels/perceptron comm/farm NEEDS Random123)
halocline_box(chunks PATH halocline/solvers/chunks USES solvers/heat comm/balancer)

# A Stencil's update is compiled in its user's target. For the bits of a plain loop, the compiler must not fuse operations
# there; for the speed, it needs the vectors of the processor that the library was built for.
set(gives_flags "$<AND:$<COMPILE_LANGUAGE:CXX>,$<NOT:$<BOOL:$<TARGET_PROPERTY:HALOCLINE_OWN_FLAGS>>>>")
foreach(flag IN ITEMS -ffp-contract=off ${halocline_processor_flag})
  target_compile_options(halocline_solvers INTERFACE "$<${gives_flags}:${flag}>")
endforeach()

foreach(name IN ITEMS stencil heat wave products likelihood ensemble drift chunks)
  if(TARGET halocline-solvers-${name})
    list(APPEND built ${name})
  endif()
endforeach()
set(halocline_SOLVERS ${built} CACHE INTERNAL "As find_package sets it")

foreach(name IN ITEMS heat wave)
  target_compile_options(halocline-solvers-${name} PRIVATE ${halocline_stencil_flags})
endforeach()
