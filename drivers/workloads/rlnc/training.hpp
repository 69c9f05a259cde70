#pragma once

#include <optional>
#include <string>
#include <vector>

#include <halocline/kernels/perceptron/ensemble.hpp>

#include "dataset.hpp"
#include "problem.hpp"

namespace halocline::drivers::rlnc {

/// Mean squares over some rows. The ensemble's error is the members' less the ambiguity.
struct Score {
  double error = 0;
  double ambiguity = 0;  ///< Of the members' outputs about their mean.

  [[nodiscard]] double member_error() const { return error + ambiguity; }
};

/// In units of the target's variance in the training rows.
struct CurvePoint {
  Index epoch = 0;
  Score train;
  std::optional<Score> test;
};

struct Training {
  std::vector<CurvePoint> curve;
  std::string failure;  ///< Empty unless the loss grew.
  Index first = 0;      ///< This rank's first learner.
  std::vector<perceptron::Weights> weights;
  Traffic traffic;
  double seconds = 0;
  Index resumed_from = 0;
  double decay = 0;
};

/// Collective. Every rank has the whole dataset, and gets the same curve. A machine chooses the halo's transports.
Training train(const Context& context, const Problem& problem, const Dataset& dataset, const Machine* machine);

}  // namespace halocline::drivers::rlnc
