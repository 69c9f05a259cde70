#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <halocline/comm/communicator.hpp>
#include <halocline/kernels/perceptron/ensemble.hpp>
#include <halocline/kernels/spaces.hpp>
#include <halocline/solvers/ensemble/problem.hpp>

namespace halocline::ensemble {

/// Mean squares over some rows. The ensemble's error is the members' less the ambiguity.
struct Score {
  double error = 0;
  double ambiguity = 0;  ///< Of the members' outputs about their mean.

  [[nodiscard]] double member_error() const { return error + ambiguity; }
  bool operator==(const Score&) const = default;
};

/// In units of the target's variance in the training rows.
struct CurvePoint {
  Index epoch = 0;
  Score train;
  std::optional<Score> test;

  bool operator==(const CurvePoint&) const = default;
};

struct Training {
  std::vector<CurvePoint> curve;
  std::string failure;  ///< Empty unless the loss grew.
  Index first = 0;      ///< This rank's first learner.
  std::vector<perceptron::Weights> weights;
  Traffic traffic;
  double layout_seconds = 0;  ///< For laying out the rows, before the start.
  double decay = 0;
};

/// A rank's arc of the ring. All that is not const is collective, and every rank gets the same curve.
class Trainer {
 public:
  virtual ~Trainer() = default;

  /// Chooses the decay, and draws the learners. To go on from an earlier Training, give its curve, and this rank's
  /// learners' weights end to end.
  virtual void start(std::span<const double> weights = {}, std::vector<CurvePoint> curve = {}) = 0;
  /// Those after the first `done`. It calls `reached` with each new point of the curve, and returns false if the loss
  /// grew.
  virtual bool take_epochs(Index done, Index count, const std::function<void(const CurvePoint&)>& reached = {}) = 0;

  [[nodiscard]] virtual Training training() const = 0;
  /// How this rank reaches its neighbours, for people.
  [[nodiscard]] virtual std::string describe() const = 0;
};

/// Collective. Every rank gives all rows, which must outlive it. A machine chooses the halo's transports. Throws
/// InputError for a ring that cannot be trained.
std::unique_ptr<Trainer> make_trainer(const AnySpace& space, const Communicator& world, const Problem& problem,
                                      const Examples& train, const Examples& test, const Machine* machine = nullptr);

/// Collective. All learners' weights, if this rank `wants` them.
std::vector<perceptron::Weights> gather_learners(const Communicator& world, const Problem& problem,
                                                 const Training& training, bool wants);

}  // namespace halocline::ensemble
