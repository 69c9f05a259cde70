#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <halocline/base/refusal.hpp>
#include <halocline/solvers/likelihood/expression.hpp>

namespace halocline::likelihood {

/// Reads formulas, each of which begins at its `place`. The operands that it gives stand for `quantities`, to which it
/// adds any that are new.
struct FormulaReader {
  const std::vector<std::string>& parameters;
  std::vector<Expression>& quantities;

  /// Such as mix(f, gauss(mu, 2 * sigma), polynomial()).
  [[nodiscard]] Density density(std::string_view text, const Place& place) const;
  /// Such as (1 - f) * n.
  [[nodiscard]] Operand number(std::string_view text, const Place& place) const;
};

}  // namespace halocline::likelihood
