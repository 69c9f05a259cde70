#pragma once

// The options of `scale` that a study keeps. docs/scaling.md describes them.

#include <optional>
#include <string>
#include <vector>

#include <halocline/mpi_models/box.hpp>
#include <halocline/mpi_models/simulator.hpp>

#include "workloads/options.hpp"

namespace halocline::drivers::study {

inline constexpr Index max_repeats = 1000;

/// What goes into a job script beside the layout.
struct BatchSettings {
  std::string account;
  std::string partition;
  std::vector<std::string> modules;
  std::vector<std::string> directives;
  std::vector<std::string> setup;
  bool shares_nodes = false;
  std::optional<double> budget_node_hours;
  std::string template_path;
  std::string submit_with = "sbatch";
};

struct Settings {
  bool strong = false;
  bool weak = false;
  std::vector<Layout> layouts;
  std::vector<int> core_counts;
  // Limits on the layouts of those; 0 for the usual:
  Index max_nodes = 0;
  Index cores_per_node = 0;
  Index max_threads = 0;
  Index repeats = 3;
  bool records = false;

  // Of the user's program, or of timings:
  std::vector<Index> size;
  std::optional<double> size_power;
  std::string time_pattern;
  std::string time_unit;
  std::string timings_path;
  std::string time_column;
  std::optional<char> decimal_mark;

  std::string launcher = "local";
  std::string mpirun;
  std::string link_rate;
  std::string bind = "close";
  bool smt = false;
  std::optional<double> limit_seconds;
  BatchSettings batch;

  std::string run_in;
  std::vector<std::string> inputs;
  std::vector<std::string> input_templates;  ///< Each is FILE or FILE=NAME.

  std::string machine_path;
  PredictionOptions prediction;
  std::optional<Index> fit_cores;
  std::optional<Index> reach_cores;

  /// A workload brings its own size and decimal mark.
  void add_to(Options& options, bool has_workload);
  /// Throws InputError for options that do not go together.
  void check(bool has_workload, bool has_program) const;

  [[nodiscard]] bool uses_queue() const { return launcher == "slurm" || !batch.template_path.empty(); }
  [[nodiscard]] bool names_inputs() const { return !inputs.empty() || !input_templates.empty(); }
  [[nodiscard]] bool has_run_folders() const {
    return run_in.empty() ? uses_queue() || names_inputs() : run_in == "own";
  }
  [[nodiscard]] bool imports() const { return !timings_path.empty(); }
};

}  // namespace halocline::drivers::study
