#pragma once

#include <halocline/comm/exchange.hpp>
#include <halocline/solvers/stencil_problem.hpp>

#include "formats/field_files.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers {

/// The choices of a run, with what it took to make them.
struct Tuned {
  Decomposition decomposition;
  stencil::Tuning tuning;
  double seconds = 0;
};

/// A workload that is a Stencil on a grid of two or three dimensions.
class StencilWorkload : public Workload, public Resumable, public Calibrated, public Accelerated, public Growing {
 public:
  using Workload::Workload;

  [[nodiscard]] Plan plan(const Machine& machine, const Placement& placement,
                          const PredictionOptions& options) const final;
  [[nodiscard]] Outcome run(const Context& context, const Machine* machine) const final;
  [[nodiscard]] bool uses_gpu() const final { return problem().on_device; }
  [[nodiscard]] Growth grown(double factor) const final;

 protected:
  /// Adds --steps and the options that say how to take them.
  void add_stencil_options(Options& options, stencil::Problem& problem);
  static void add_array_option(Options& options, const std::string& name, const std::string& help, ArrayPlace& variable,
                               const std::string& usual_name = "u");
  /// Checks those. The extents are those of `array` if that names one, else as given, else `otherwise`.
  void load_stencil(const Context& context, stencil::Problem& problem, const ArrayPlace& array,
                    const std::vector<Index>& otherwise);

 private:
  [[nodiscard]] virtual const stencil::Problem& problem() const = 0;
  [[nodiscard]] virtual stencil::Job job() const = 0;
  /// Those that say what the problem is, beside its size and steps.
  [[nodiscard]] virtual Json own_settings() const = 0;
  /// Collective. Its settings are those that the run has found out.
  [[nodiscard]] virtual Outcome run_tuned(const Context& context, const Tuned& tuned) const = 0;

  [[nodiscard]] Json settings(const Decomposition& decomposition, const stencil::Tuning& tuning) const;

  std::string array_path_;
  // As given, until they have been checked:
  std::vector<Index> blocks_;
  std::optional<Index> depth_;
  std::string exchange_ = "overlap";
};

/// Collective. The window if any two ranks use it. Where no ranks of a node are neighbours, an explicit choice stands.
Transport transport_used(const Communicator& world, const std::vector<Connection>& connections, Transport asked);

}  // namespace halocline::drivers
