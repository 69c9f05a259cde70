#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <halocline/solvers/likelihood/expression.hpp>

namespace halocline::likelihood {

/// Adds ((value - mean) / sigma)^2 / 2 to NLL.
struct Constraint {
  double mean = 0;
  double sigma = 1;
};

struct Parameter {
  std::string name;
  double start = 0;
  std::optional<double> truth{};  ///< From which events are generated.
  Range limits{-HUGE_VAL, HUGE_VAL};
  std::optional<Constraint> constraint{};
  bool per_event = false;  ///< All the numbers above are to be multiplied by the number of events.
  bool fixed = false;
  std::size_t line = 0;
  bool used = false;  ///< By a species.

  [[nodiscard]] bool free() const { return used && !fixed; }
};

// NOLINTBEGIN(google-explicit-constructor): a formula is written as its text
/// Such as mix(f, gauss(mu, 0.1), polynomial()); docs/mlfit.md has the shapes.
struct Formula {
  Formula(const char* given) : text(given) {}
  Formula(std::string given, std::size_t first_line = 0) : text(std::move(given)), line(first_line) {}

  std::string text;
  std::size_t line = 0;
};
// NOLINTEND(google-explicit-constructor)

/// What describes one sample. Its operands stand for `quantities`, which are functions of the parameters. So the passes
/// over events know of no arithmetic, and of no parameter that only another sample has.
struct SampleModel {
  std::string name{};  ///< Empty in a model of one sample.
  std::vector<std::string> observables{};
  std::vector<std::string> species{};
  std::vector<Expression> quantities{};
  Model indexed{};
  std::vector<std::vector<std::string>> places{};  ///< By species: of each density, and then of the yield.

  [[nodiscard]] Expression expression(const Operand& operand) const;
  /// With each parameter replaced by its operand. Quantities that no longer vary become numbers.
  [[nodiscard]] SampleModel substituted(const std::vector<Operand>& operands) const;
  /// An observable's or a species' name, with the sample's before it.
  [[nodiscard]] std::string qualified(const std::string& part) const { return name.empty() ? part : name + '.' + part; }

  /// A sentence that names the line, the species and the observable. `when` is as in "at the start values".
  [[nodiscard]] std::string describe(const Flaw& flaw, std::string_view when) const;
  /// The same for a species' yield. `what` is as in "has a yield of 0".
  [[nodiscard]] std::string describe_yield(std::size_t index, std::string_view what, std::string_view when = "") const;
};

/// A model with the names by which people know its parts. If it comes from a file, the lines go into messages.
struct NamedModel {
  // Each of these throws InputError.
  void add_observable(const std::string& name, Range range, std::size_t line = 0);
  void add_parameter(const Parameter& parameter);
  /// For a simultaneous fit. The observables and species that follow are this sample's. If it is given no observable,
  /// it has those that came before any sample.
  void add_sample(const std::string& name, std::size_t line = 0);
  /// After its observables and parameters. There is a density for each observable, in their order.
  void add_species(const std::string& name, const Formula& yield, const std::vector<Formula>& densities,
                   std::size_t line = 0);

  std::string path = "the model";
  std::vector<Parameter> parameters{};
  std::vector<SampleModel> samples{1};  ///< Of all the parameters, free or not.
  SampleModel shared{};                 ///< Only observables.

  /// Throws InputError unless each sample has a species.
  void check_complete() const;
  /// With no parameter left `per_event`.
  [[nodiscard]] NamedModel scaled_to(double events) const;
  [[nodiscard]] std::vector<Parameter> free_parameters() const;
  /// Of the free parameters alone; the others stay at their start.
  [[nodiscard]] std::vector<SampleModel> free_samples() const;
};

/// The parameters that carry the size of the samples' yields, in order. `values` are those of all their parameters.
std::vector<int> scaling_parameters(const std::vector<SampleModel>& samples, const Values& values);

}  // namespace halocline::likelihood
