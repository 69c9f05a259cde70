halocline_layer()

halocline_box(common USES kernels/common mpi_models/simulator)
halocline_box(heat PATH halocline/solvers/heat USES solvers/common kernels/diffusion kernels/copy comm/fields comm/probe
  TEMPLATES rounds.hpp)
halocline_box(products PATH halocline/solvers/products USES solvers/common kernels/product comm/fields comm/streams comm/probe
  NEEDS KokkosKernels)
halocline_box(likelihood PATH halocline/solvers/likelihood USES solvers/common kernels/likelihood kernels/block comm/runtime
  NEEDS Random123 Minuit2 PRIVATE Kokkos::kokkos $<TARGET_NAME_IF_EXISTS:Minuit2::Minuit2>) # whose prefix may have another
halocline_box(ensemble PATH halocline/solvers/ensemble USES solvers/common kernels/perceptron comm/fields
  NEEDS Random123)
halocline_box(drift PATH halocline/solvers/drift USES solvers/common kernels/perceptron comm/farm NEEDS Random123)
halocline_box(chunks PATH halocline/solvers/chunks USES solvers/heat comm/balancer)

foreach(name IN ITEMS heat products likelihood ensemble drift chunks)
  if(TARGET halocline-solvers-${name})
    list(APPEND built ${name})
  endif()
endforeach()
set(halocline_SOLVERS ${built} CACHE INTERNAL "As find_package sets it")
