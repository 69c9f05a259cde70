#pragma once

#include <functional>
#include <string>

#include <halocline/kernels/product/matrix.hpp>
#include <halocline/solvers/products/shape.hpp>

namespace halocline::products {

/// What does one rank's arithmetic. The matrices that it is given are in the host's memory, where they travel.
class Multiplier {
 public:
  virtual ~Multiplier() = default;

  /// Before all else: the rank's rows of A, and the most columns of B that come at once.
  virtual void reserve(const Shape& block) = 0;
  /// So that what follows can be timed.
  virtual void warm_up() = 0;
  /// They stay as they are until the last `multiply`.
  virtual void take_rows(const product::Lines& rows) = 0;
  /// As product::multiply, with those rows.
  virtual void multiply(const product::Lines& columns, const product::Lines& c, const std::function<bool()>& poll) = 0;
  /// For people.
  [[nodiscard]] virtual std::string name() const = 0;
};

}  // namespace halocline::products
