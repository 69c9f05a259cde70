#include <algorithm>

#include <halocline/kernels/likelihood/taylor.hpp>

namespace halocline::likelihood {
namespace {

/// Adds `scale` times the symmetrised outer product of the gradients to the Hessian of `sum`, if it has one.
void add_outer(double scale, const Taylor& a, const Taylor& b, Taylor& sum) {
  if (sum.hessian.empty()) return;
  for (int i = 0; i < std::ssize(a.gradient); ++i) {
    for (int j = 0; j <= i; ++j)
      sum.hessian[pair_index(i, j)] += scale * a.gradient[i] * b.gradient[j] + scale * a.gradient[j] * b.gradient[i];
  }
}

}  // namespace

Taylor::Taylor(double constant, int parameters, int order)
    : value(constant), gradient(order > 0 ? parameters : 0), hessian(order > 1 ? pair_count(parameters) : 0) {}

void Taylor::add_mixed(int i, int j, double derivative) {
  hessian[pair_index(std::max(i, j), std::min(i, j))] += i == j ? 2 * derivative : derivative;
}

Taylor& Taylor::operator+=(const Taylor& other) {
  value += other.value;
  for (std::size_t i = 0; i < gradient.size(); ++i) gradient[i] += other.gradient[i];
  for (std::size_t i = 0; i < hessian.size(); ++i) hessian[i] += other.hessian[i];
  return *this;
}

Taylor operator*(double scale, Taylor a) {
  a.value *= scale;
  for (double& derivative : a.gradient) derivative *= scale;
  for (double& derivative : a.hessian) derivative *= scale;
  return a;
}

Taylor operator*(const Taylor& a, const Taylor& b) {
  Taylor product = b.value * a;
  product += a.value * b;
  product.value = a.value * b.value;
  add_outer(1, a, b, product);
  return product;
}

Taylor reciprocal(const Taylor& a) {
  Taylor ratio = -1 / a.value * a;  // relative to the value, so that no power of it overflows
  add_outer(1, ratio, ratio, ratio);
  ratio.value = 1;
  return 1 / a.value * std::move(ratio);
}

Taylor compose(const Taylor& a, double f, double slope, double bend) {
  Taylor result = slope * a;
  result.value = f;
  add_outer(bend / 2, a, a, result);
  return result;
}

}  // namespace halocline::likelihood
