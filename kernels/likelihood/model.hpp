#pragma once

// A sum of species, each its yield times a density for every observable.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <halocline/kernels/likelihood/shape.hpp>
#include <halocline/kernels/likelihood/taylor.hpp>

namespace halocline::likelihood {

/// A value for each parameter.
using Values = std::vector<double>;

/// A parameter or a constant.
struct Operand {
  int parameter = -1;
  double constant = 0;

  [[nodiscard]] bool varies() const { return parameter >= 0; }
  [[nodiscard]] double at(const Values& values) const { return varies() ? values[parameter] : constant; }
  [[nodiscard]] Taylor at(const Values& values, int order) const;

  friend bool operator==(const Operand&, const Operand&) = default;
};

/// f, or 1 - f.
struct Share {
  Operand f;
  bool complement = false;
};

/// A normalised shape times its shares: one for each mixture that it lies in.
struct Term {
  const Shape* shape = nullptr;  ///< Without one, the term is only its shares.
  std::vector<Operand> arguments;
  std::vector<Share> shares;

  [[nodiscard]] Values arguments_at(const Values& values) const;
  /// Lifts numbers in the order of the shape's outputs to derivatives by the parameters.
  [[nodiscard]] Taylor lift(std::span<const double> outputs, int parameters, int order) const;
  /// Of the bare shape, over a part of the range.
  [[nodiscard]] Taylor integral(Range range, Range part, const Values& values, int order) const;
  /// What multiplies the bare shape.
  [[nodiscard]] Taylor coefficient(Range range, const Values& values, int order) const;
};

/// A sum of terms, whose integral over the observable's range is 1.
using Density = std::vector<Term>;

struct Species {
  Operand yield;
  std::vector<Density> densities;  ///< By observable.
};

struct Model {
  int parameters = 0;
  std::vector<Range> ranges;  ///< By observable.
  std::vector<Species> species;

  /// The model in which each parameter is replaced by its operand.
  [[nodiscard]] Model substituted(const std::vector<Operand>& operands) const;
};

/// Those that it depends on, in order.
std::vector<int> parameters_of(const Density& density);

/// A density at fixed values of the parameters.
class Curve {
 public:
  Curve(const Density& density, Range range, const Values& values);

  void evaluate(const Row& x, Row& out) const;
  [[nodiscard]] double at(double x) const;
  [[nodiscard]] double integral(Range part) const;

 private:
  struct Part {
    const Shape* shape;
    Values arguments;
    double coefficient;
  };

  Range range_;
  std::vector<Part> parts_;
};

/// What is wrong with one density of a model.
struct Flaw {
  int species = 0;
  int observable = 0;
  std::string cause;  ///< Such as "is negative at 3.5".
};

/// The first density with an argument out of its domain, or that cannot be normalised.
std::optional<Flaw> find_undefined(const Model& model, const Values& values);
/// For each term, whether its integral is negative. NLL has a pole between values at which these differ.
std::vector<bool> integral_signs(const Model& model, const Values& values);
/// The densities that are negative somewhere on a fine grid over their range.
std::vector<Flaw> find_negative(const Model& model, const Values& values);

}  // namespace halocline::likelihood
