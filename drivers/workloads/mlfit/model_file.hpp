#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <halocline/kernels/likelihood/model.hpp>

namespace halocline::drivers::mlfit {

using likelihood::Range;
using likelihood::Values;

/// Adds ((value - mean) / sigma)^2 / 2 to NLL.
struct Constraint {
  double mean = 0;
  double sigma = 1;
};

struct Parameter {
  std::string name;
  std::size_t line = 0;
  double start = 0;
  std::optional<double> truth;
  Range limits{-HUGE_VAL, HUGE_VAL};
  std::optional<Constraint> constraint;
  bool per_event = false;  ///< All the numbers above are to be multiplied by the number of events.
  bool fixed = false;
  bool used = false;

  [[nodiscard]] bool free() const { return used && !fixed; }
};

struct ModelFile {
  std::string path;
  std::vector<std::string> observables;
  std::vector<std::string> species;
  std::vector<Parameter> parameters;
  likelihood::Model model;                      ///< Of all the parameters, free or not.
  std::vector<std::vector<std::size_t>> lines;  ///< By species: of each density, and then of the yield.

  /// With no parameter left `per_event`.
  [[nodiscard]] ModelFile scaled_to(double events) const;
  [[nodiscard]] std::vector<Parameter> free_parameters() const;
  /// Of the free parameters alone; the others stay at their start.
  [[nodiscard]] likelihood::Model free_model() const;

  /// A sentence that names the line, the species and the observable. `when` is as in "at the start values".
  [[nodiscard]] std::string describe(const likelihood::Flaw& flaw, std::string_view when) const;
};

/// Throws InputError.
ModelFile parse_model(std::string_view text, const std::string& path);

/// Three observables, five species and sixteen free parameters.
ModelFile benchmark_model();

}  // namespace halocline::drivers::mlfit
