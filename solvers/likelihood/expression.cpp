#include <algorithm>
#include <cmath>

#include <halocline/solvers/likelihood/expression.hpp>

namespace halocline::likelihood {
namespace {

Taylor exponential(const Taylor& a) {
  const double e = std::exp(a.value);
  return compose(a, e, e, e);
}

Taylor logarithm(const Taylor& a) { return compose(a, std::log(a.value), 1 / a.value, -1 / (a.value * a.value)); }

Taylor power(const Taylor& a, double exponent) {
  const auto term = [&](double factor, int less) {
    return factor == 0 ? 0 : factor * std::pow(a.value, exponent - less);
  };
  return compose(a, term(1, 0), term(exponent, 1), term(exponent * (exponent - 1), 2));
}

template <class Find>
std::vector<int> gathered(const std::vector<Expression>& parts, const Find& find) {
  std::vector<int> all;
  for (const Expression& part : parts) std::ranges::copy(find(part), std::back_inserter(all));
  return all;
}

}  // namespace

Expression Expression::of(Kind kind, std::vector<Expression> parts) {
  Expression whole{.kind = kind, .parts = std::move(parts)};
  if (std::ranges::any_of(whole.parts, &Expression::varies)) return whole;
  return {.leaf = {.constant = whole.at({})}};
}

Taylor Expression::at(const Values& values, int order) const {
  if (kind == Kind::leaf) return leaf.at(values, order);
  Taylor a = parts[0].at(values, order);
  if (parts.size() == 1) return kind == Kind::sqrt ? power(a, 0.5) : kind == Kind::exp ? exponential(a) : logarithm(a);

  const Taylor b = parts[1].at(values, order);
  if (kind == Kind::product) return a * b;
  if (kind == Kind::quotient) return a * reciprocal(b);
  if (kind == Kind::power) return parts[1].varies() ? exponential(b * logarithm(a)) : power(a, b.value);
  a += (kind == Kind::sum ? 1 : -1) * b;
  return a;
}

Expression Expression::substituted(const std::vector<Operand>& operands) const {
  if (kind == Kind::leaf) return {.leaf = leaf.varies() ? operands[leaf.parameter] : leaf};
  std::vector<Expression> replaced;
  for (const Expression& part : parts) replaced.push_back(part.substituted(operands));
  return of(kind, std::move(replaced));
}

std::vector<int> Expression::parameters() const {
  return leaf.varies() ? std::vector{leaf.parameter}
                       : gathered(parts, [](const Expression& part) { return part.parameters(); });
}

std::vector<int> Expression::scaling_parameters(const Values& values) const {
  const auto of_part = [&](const Expression& part) { return part.scaling_parameters(values); };
  const auto size = [&](const Expression& part) { return part.varies() ? std::abs(part.at(values)) : -1; };
  if (kind == Kind::leaf) return parameters();
  if (kind == Kind::sum || kind == Kind::difference) return gathered(parts, of_part);
  if (kind == Kind::product) return of_part(*std::ranges::max_element(parts, {}, size));
  return kind == Kind::quotient ? of_part(parts[0]) : std::vector<int>{};
}

Values values_of(const std::vector<Expression>& expressions, const Values& parameters) {
  Values values;
  for (const Expression& expression : expressions) values.push_back(expression.at(parameters));
  return values;
}

}  // namespace halocline::likelihood
