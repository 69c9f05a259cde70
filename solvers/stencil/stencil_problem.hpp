#pragma once

#include <halocline/kernels/spaces.hpp>
#include <halocline/solvers/stencil_costs.hpp>

namespace halocline::stencil {

/// What the problems of the built-in stencils have in common: a grid, and how to take the steps on it.
struct Problem {
  std::vector<Index> extents;
  Index steps = 100;
  bool periodic = false;
  PerAxis<Index> blocks = 0;
  bool phased = false;
  std::optional<int> depth{};  ///< Steps between exchanges; empty for auto.
  Transport transport = Transport::automatic;
  bool on_device = false;  ///< Its costs are a GPU's.

  [[nodiscard]] int dimensions() const { return static_cast<int>(extents.size()); }
  [[nodiscard]] Decomposition decompose(const Placement& placement) const;
  [[nodiscard]] Job job_for(const Form& form, int pass_steps, std::string kind) const;
};

/// The job of a problem that runs in that execution space.
template <class Space, class AnyProblem>
Job job_in(AnyProblem problem) {
  problem.on_device = !std::is_constructible_v<AnySpace, Space>;
  return problem.job();
}

}  // namespace halocline::stencil
