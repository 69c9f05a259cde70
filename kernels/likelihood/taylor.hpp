#pragma once

#include <vector>

#include <halocline/kernels/likelihood/shape.hpp>

namespace halocline::likelihood {

/// A function of all the parameters at one point, with its derivatives up to some order.
struct Taylor {
  double value = 0;
  std::vector<double> gradient;  ///< Empty below order 1.
  std::vector<double> hessian;   ///< By pair_index; empty below order 2.

  Taylor() = default;
  /// A constant.
  Taylor(double constant, int parameters, int order);

  /// Adds a second derivative by two different variables, which stand for parameters i and j.
  void add_mixed(int i, int j, double derivative);
  Taylor& operator+=(const Taylor& other);
};

Taylor operator*(const Taylor& a, const Taylor& b);
Taylor operator*(double scale, Taylor a);
Taylor reciprocal(const Taylor& a);
/// f(a), from f and its first two derivatives at the value of a.
Taylor compose(const Taylor& a, double f, double slope, double bend);

}  // namespace halocline::likelihood
