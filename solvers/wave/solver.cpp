#include <halocline/solvers/wave/portable_solver.hpp>
#include <halocline/solvers/wave/solver.hpp>

namespace halocline::wave {

std::unique_ptr<Solver> make_solver(const AnySpace& space, const Communicator& world, const Problem& problem,
                                    const Decomposition& decomposition, const stencil::Tuning& tuning) {
  return with_space(space,
                    [&](const auto& own) { return make_portable_solver(own, world, problem, decomposition, tuning); });
}

Calibration make_calibration(const AnySpace& space, const std::vector<double>& working_set_bytes) {
  return with_space(space, [&](const auto& own) { return make_portable_calibration(own, working_set_bytes); });
}

}  // namespace halocline::wave
