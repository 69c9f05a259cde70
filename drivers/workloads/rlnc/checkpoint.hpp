#pragma once

// A training run as a checkpoint holds it: the array has a row of weights for each learner, and the history is the
// curve.

#include <span>
#include <vector>

#include "training.hpp"
#include "workloads/checkpoints.hpp"

namespace halocline::drivers::rlnc {

Checkpoints::Course course_of(const Context& context, const Problem& problem, const Dataset& dataset);

/// The points up to that epoch. Throws InputError if the history has others.
std::vector<CurvePoint> curve_in(std::span<const double> history, const Problem& problem, Index epochs);

/// Room for the weights of `count` learners from `first` on.
class Snapshot {
 public:
  Snapshot(const Problem& problem, Index first, Index count);

  [[nodiscard]] ArrayPart part();
  [[nodiscard]] std::span<const double> operator[](Index own) const;
  Checkpoints::State take(const std::vector<perceptron::Weights>& learners, const std::vector<CurvePoint>& curve);

 private:
  Box rows_;
  std::vector<double> weights_;
};

}  // namespace halocline::drivers::rlnc
