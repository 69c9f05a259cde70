#pragma once

// Whether errors from some events' weights would hold the truth.

#include <functional>
#include <queue>
#include <string>
#include <vector>

#include <halocline/solvers/likelihood/sample.hpp>

namespace halocline::likelihood {

/// Watches the heaviest weights of a sample of any length.
class WeightTail {
 public:
  void add(double weight);
  /// Hill's estimate of k, where the share of weights above w falls as w^(-1/k). From 1/2 on, such weights have no
  /// variance. It is about 0 for weights with a ceiling.
  [[nodiscard]] double index() const;

 private:
  std::priority_queue<double, std::vector<double>, std::greater<>> heaviest_;
  Index count_ = 0;
};

/// Why they would not, or nothing.
std::string judge_weights(const Census& census, std::size_t parameters);

}  // namespace halocline::likelihood
