#pragma once

#include <array>
#include <string>
#include <vector>

#include <halocline/comm/timers.hpp>
#include <halocline/kernels/checksum.hpp>
#include <halocline/kernels/likelihood/likelihood.hpp>
#include <halocline/solvers/likelihood/sample.hpp>

namespace halocline::likelihood {

/// The name under which the time in each evaluation's reduction is kept. It includes waiting for the slowest rank.
inline constexpr std::string_view mpi_timer = "mpi";

/// The whole sample's NLL with its constraints, by the free parameters. Every rank makes the same calls, and gets the
/// same bits.
class Objective {
 public:
  /// The sample and the timers must outlive it.
  Objective(const AnySpace& space, Communicator world, const Sample& sample, Timers& timers);

  [[nodiscard]] const AnySpace& space() const { return space_; }
  [[nodiscard]] const Communicator& world() const { return world_; }
  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }
  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const Sample& sample() const { return sample_; }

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
  void add_constraints(const Values& values, Evaluation& evaluation) const;
  [[nodiscard]] Values first_bad_event() const;
  std::string explain(const Values& values, std::string_view when);

  AnySpace space_;
  Communicator world_;
  const Sample& sample_;
  Timers& timers_;
  std::vector<Parameter> parameters_;
  Model model_;
  std::vector<bool> start_signs_ = integral_signs(model_, start());
  Likelihood likelihood_;
  std::array<Index, 3> passes_{};
  Checksum path_;
};

/// An observable's histogram, beside the model's integral over each bin.
struct Projection {
  Values edges{};
  Values data{};
  Values data_errors{};
  Values model{};
  std::vector<Values> species{};  ///< Their parts of `model`.
  Values pulls{};
  double chi2 = 0;
};

/// Collective.
Projection project(const Objective& objective, const Values& values, int observable, int bins);

}  // namespace halocline::likelihood
