#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include <halocline/kernels/checksum.hpp>
#include <halocline/solvers/likelihood/sample.hpp>

namespace halocline::likelihood {

class SampleTerm;

/// The NLL of all samples with the constraints, by the free parameters. Every rank makes the same calls, and gets the
/// same bits.
class Objective {
 public:
  /// The data must outlive it.
  Objective(Team team, const Dataset& data);
  ~Objective();

  [[nodiscard]] const Team& team() const { return team_; }
  [[nodiscard]] const Dataset& data() const { return data_; }
  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }
  /// By sample, of those parameters.
  [[nodiscard]] const std::vector<SampleModel>& models() const { return models_; }

  [[nodiscard]] Values start() const;

  /// All events count as bad beyond a limit, where a density is undefined, and across a pole from the start.
  Evaluation evaluate(const Values& values, const Request& request);
  /// NLL at the start values. Throws an InputError that says why, if there are bad events there.
  double check_start();

  /// How many passes over the events there have been, by order.
  [[nodiscard]] const std::array<Index, 3>& passes() const { return passes_; }
  /// Of every point so far and its NLL.
  [[nodiscard]] Checksum path() const { return path_; }

 private:
  [[nodiscard]] bool allowed(const Values& values) const;

  Team team_;
  const Dataset& data_;
  std::vector<Parameter> parameters_;
  std::vector<SampleModel> models_;
  std::vector<std::unique_ptr<SampleTerm>> terms_;
  std::array<Index, 3> passes_{};
  Checksum path_;
};

/// An observable's histogram, beside the model's integral over each bin.
struct Projection {
  std::string name;  ///< SAMPLE.OBSERVABLE, in a simultaneous fit.
  Values edges{};
  Values data{};
  Values data_errors{};
  Values model{};
  std::vector<std::pair<std::string, Values>> species{};  ///< Their parts of `model`.
  Values pulls{};
  double chi2 = 0;
};

/// For each observable of each sample. A histogram keeps its own bins. Collective.
std::vector<Projection> project(const Objective& objective, const Values& values, int bins);

}  // namespace halocline::likelihood
