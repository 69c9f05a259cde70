#pragma once

#include <cstdint>
#include <vector>

#include <halocline/kernels/likelihood/model.hpp>

namespace halocline::likelihood {

/// Arithmetic on parameters and numbers.
struct Expression {
  enum class Kind : std::uint8_t { leaf, sum, difference, product, quotient, power, sqrt, exp, log };

  Kind kind = Kind::leaf;
  Operand leaf{};
  std::vector<Expression> parts{};

  /// A leaf, if the parts are all numbers.
  static Expression of(Kind kind, std::vector<Expression> parts);

  [[nodiscard]] bool varies() const { return kind != Kind::leaf || leaf.varies(); }
  [[nodiscard]] double at(const Values& values) const { return at(values, 0).value; }
  [[nodiscard]] Taylor at(const Values& values, int order) const;
  /// With each parameter replaced by its operand.
  [[nodiscard]] Expression substituted(const std::vector<Operand>& operands) const;
  /// As often as it names them.
  [[nodiscard]] std::vector<int> parameters() const;
  /// Those that would have to double for it to double, such as n in (1 - f) * n. Of two factors, it is the larger.
  [[nodiscard]] std::vector<int> scaling_parameters(const Values& values) const;

  friend bool operator==(const Expression&, const Expression&) = default;
};

Values values_of(const std::vector<Expression>& expressions, const Values& parameters);

}  // namespace halocline::likelihood
