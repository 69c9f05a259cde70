#pragma once

// Minuit2's MIGRAD, HESSE and MINOS on an Objective. No other file knows Minuit2.

#include <memory>

#include <halocline/solvers/likelihood/fit.hpp>

namespace halocline::likelihood {

bool positive_definite(const Symmetric& matrix, int size);
/// Of one that is.
Symmetric inverse_of(const Symmetric& matrix, int size);

/// It sees NLL divided by the typical weight, so that its tolerances mean the same on any scale of weights.
class Minuit {
 public:
  /// With `numeric`, Minuit2 finds all derivatives from values.
  Minuit(Objective& objective, const Values& start, bool numeric);
  ~Minuit();

  /// Goes on from the last point, or from the start, for about `calls` evaluations at most; 0 is Minuit2's own limit.
  void migrad(unsigned calls);
  void hesse();
  /// Where NLL, as Minuit2 sees it, has risen by `rise`.
  Interval minos(int parameter, double rise);

  [[nodiscard]] Values values() const;
  [[nodiscard]] double nll() const;

  /// Of NLL itself, at the last point.
  [[nodiscard]] Symmetric hessian() const;

  // After `hesse`:
  /// Whether the Hessian is finite and positive definite as it stands. If not, the rest means nothing.
  [[nodiscard]] bool has_covariance() const;
  /// The estimated distance to the minimum.
  [[nodiscard]] double edm() const;
  [[nodiscard]] Symmetric covariance() const;
  /// Minuit2's own, which a nearby limit shrinks, but which keep a meaning on it.
  [[nodiscard]] Values errors() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace halocline::likelihood
