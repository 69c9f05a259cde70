#pragma once

#include <memory>

#include <halocline/comm/exchange.hpp>
#include <halocline/kernels/spaces.hpp>
#include <halocline/solvers/calibration.hpp>
#include <halocline/solvers/wave/problem.hpp>

namespace halocline::wave {

/// A medium at rest, distributed, with the Stencil that takes a wave through it. All that is not const is collective.
class Solver {
 public:
  /// A rank's fields, where the host can read and write them. Each is the box `held` in C order.
  struct Fields {
    float* now;
    float* before;
    float* medium;  ///< The speeds, until `start`.
    Box held;
    Box cells;  ///< The rank's own.
  };

  virtual ~Solver() = default;

  /// As they are now. Does not communicate.
  [[nodiscard]] virtual Fields fields() = 0;
  /// Once, after the speeds and any earlier state have been written. Throws InputError for cells that the grid lacks.
  virtual void start(const Survey& survey, Index first_step) = 0;
  /// The bits depend neither on the layout nor on the tuning.
  virtual void take_steps(Index steps) = 0;
  /// Appends the receivers' values after each step since the last call.
  virtual void take_samples(std::vector<double>& samples) = 0;

  [[nodiscard]] virtual Traffic traffic() const = 0;
  [[nodiscard]] virtual std::vector<Connection> connections() const = 0;
};

/// For a host. portable_solver.hpp has the same two for any execution space.
std::unique_ptr<Solver> make_solver(const AnySpace& space, const Communicator& world, const Problem& problem,
                                    const Decomposition& decomposition, const stencil::Tuning& tuning);
Calibration make_calibration(const AnySpace& space, const std::vector<double>& working_set_bytes);

/// A rank's own cells, without ghosts. In two dimensions the last extent is 1.
template <class Scalar>
using AnyBlock = Kokkos::View<Scalar***, Kokkos::LayoutStride, Kokkos::HostSpace>;

struct Record {
  Survey survey;
  std::vector<double> traces;  ///< The receivers' values, step after step.
};

/// Collective. Takes a medium at rest through the steps in a Solver, and leaves the final field in `u`. Every rank gets
/// the record.
Record propagate(const AnySpace& space, const Communicator& world, const Decomposition& decomposition,
                 const AnyBlock<const float>& speeds, const AnyBlock<float>& u, Index steps, int order,
                 const SurveyRequest& request);

}  // namespace halocline::wave
