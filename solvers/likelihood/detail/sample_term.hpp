#pragma once

#include <optional>
#include <string>

#include <halocline/solvers/likelihood/sample.hpp>

namespace halocline::likelihood {

/// One sample's part of NLL. A pass finds its derivatives by the model's quantities, and the chain rule is then applied
/// once. All values here are those of the free parameters.
class SampleTerm {
 public:
  /// The first three must outlive it.
  SampleTerm(const Team& team, const SampleModel& model, const Sample& sample, const Values& start);

  [[nodiscard]] bool allows(const Values& values) const;
  /// Adds its value to `nll`, and all else to `total`.
  void add(const Values& values, const Request& request, ExactSum& nll, Evaluation& total);
  /// Why it is undefined or has bad events, or nothing.
  std::string explain(const Values& values, std::string_view when);

 private:
  Evaluation evaluate(const Values& quantities, const Request& request);
  /// After an evaluation that had one. Of a bin, it is the centre.
  [[nodiscard]] Values first_bad_event(const Values& quantities) const;

  const Team& team_;
  const SampleModel& model_;
  const Sample& sample_;
  std::vector<bool> start_signs_;
  Likelihood likelihood_;
};

}  // namespace halocline::likelihood
