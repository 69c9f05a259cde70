#include <halocline/mpi_models/block_placement.hpp>
#include <halocline/solvers/stencil_problem.hpp>

namespace halocline::stencil {

Decomposition Problem::decompose(const Placement& placement) const {
  const auto ranks = static_cast<int>(placement.size());
  return place_blocks(Decomposition::alternatives(extents, ranks, periodic, blocks, {}), placement);
}

Job Problem::job_for(const Form& form, int pass_steps, std::string kind) const {
  return {.form = form,
          .steps = steps,
          .blocking = {.steps = pass_steps},
          .depth = depth,
          .order = phased ? HaloOrder::shifts : HaloOrder::together,
          .transport = transport,
          .on_device = on_device,
          .kind = std::move(kind)};
}

}  // namespace halocline::stencil
