#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <halocline/mpi_models/advice.hpp>

#include "report/text.hpp"
#include "workloads/command.hpp"
#include "workloads/context.hpp"
#include "workloads/growth.hpp"
#include "workloads/options.hpp"

namespace halocline::drivers {

/// What a workload will do in some layout, with every `auto` decided.
struct Plan {
  Json settings;  ///< The problem and the choices, under the names of their options.
  Schedule schedule;
  std::function<double(int rank)> memory_bytes;
  /// If the workload places its ranks. The schedule and the memory are then by seat.
  std::vector<int> seat_of_rank{};
  /// What `predict` adds to its report, if anything.
  std::function<Report()> details{};

  [[nodiscard]] Job job() const { return {schedule, memory_bytes}; }
};

struct Outcome {
  Json settings;
  double seconds = 0;  ///< This rank's, for the job itself and any tuning.
  std::uint64_t checksum = 0;
  Traffic traffic;  ///< This rank's.
  Json result;
  std::string result_text;  ///< For people. If empty, the members of `result` are listed.
  Json timing;              ///< Where the time went, if the workload says.
  Index resumed_from = 0;   ///< The steps that a checkpoint has saved it.
  std::string failure;      ///< Why the result, though shown, is not to be trusted. The same on every rank.
};

/// Times `run`, which does `units` of the kind on each thread, and keeps the cost for the machine file.
using CostTimer = std::function<void(const std::string& kind, double working_set_bytes_per_core, double units,
                                     const std::function<void()>& run)>;
/// One round of timing a workload's kernels. It owns the memory that they work on.
using Calibration = std::function<void(const CostTimer&)>;

class Workload;

/// A command stands alone, takes a workload, or may do either.
struct CommandEntry {
  std::string name;
  std::string summary;
  std::unique_ptr<Command> (*make)() = nullptr;
  std::unique_ptr<Command> (*make_for)(std::unique_ptr<Workload>) = nullptr;
  bool runs_it = false;            ///< So it takes only those that can run.
  bool hidden = false;             ///< It is for the program's own use.
  std::string example{};           ///< Of the command alone.
  std::string workload_example{};  ///< With {} for a workload's example.
};

/// All that the commands know of a workload.
class Workload {
 public:
  virtual ~Workload() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::string summary() const = 0;
  /// Its name and some options, for --help.
  [[nodiscard]] virtual std::string example() const = 0;
  virtual void add_options(Options& options) = 0;
  /// All that its options name.
  [[nodiscard]] virtual Files files() const { return {}; }

  /// Checks the options, and reads what it needs of the input to know the problem's size. Called before the next two.
  virtual void load(const Context& context) = 0;
  /// Runs no kernel and does not communicate. Several threads may call it at once.
  [[nodiscard]] virtual Plan plan(const Machine& machine, const Placement& placement,
                                  const PredictionOptions& options) const = 0;
  /// The same for `advise`, which is also free to choose what a user has to arrange for a run.
  [[nodiscard]] virtual Plan best_plan(const Machine& machine, const Placement& placement,
                                       const PredictionOptions& options) const {
    return plan(machine, placement, options);
  }
  /// The job with about `factor` times the work, for weak scaling. Throws InputError if its input fixes its size.
  [[nodiscard]] virtual Growth grown(double /*factor*/) const { throw InputError(name() + " cannot grow"); }
  /// Whether its ranks are given, as a recording's are, so that what is open is which of them share a node.
  [[nodiscard]] virtual bool places_ranks() const { return false; }
  [[nodiscard]] virtual int ranks() const { return Allowance::any; }
  /// Whether a rank can use more than one core.
  [[nodiscard]] virtual bool threaded() const { return true; }

  /// False for one that only describes the user's program. It then needs none of the next six.
  [[nodiscard]] virtual bool can_run() const { return true; }
  /// Collective. With a machine, it makes the same choices as `plan`.
  [[nodiscard]] virtual Outcome run(const Context&, const Machine*) const { throw Error(name() + " cannot run"); }
  /// Whether `run` heeds the context's checkpoint file.
  [[nodiscard]] virtual bool keeps_checkpoints() const { return false; }
  /// For the compute costs that `plan` names, at each of these working sets of a core.
  [[nodiscard]] virtual Calibration calibration(Backend, const std::vector<double>& /*working_set_bytes*/) const {
    return {};
  }
  /// False if it has no calibration, because its kernels are another's.
  [[nodiscard]] virtual bool has_own_costs() const { return true; }
  /// Runs that take a second or two on one core.
  [[nodiscard]] virtual std::vector<Arguments> tour_cases() const { return {}; }
  /// Runs of at most a few tenths of a second, at sizes that the calibration does not time; some mostly communicate.
  [[nodiscard]] virtual std::vector<Arguments> validation_cases() const { return {}; }

  /// What a launcher is to start, if that is not `halocline run`.
  [[nodiscard]] virtual std::string program() const { return ""; }
  /// Any that it adds to the program.
  [[nodiscard]] virtual std::vector<CommandEntry> commands() const { return {}; }
};

/// A fresh one of each.
std::vector<std::unique_ptr<Workload>> make_workloads();
inline std::vector<std::unique_ptr<Workload>> make_runnable_workloads() {
  auto workloads = make_workloads();
  std::erase_if(workloads, [](const auto& workload) { return !workload->can_run(); });
  return workloads;
}
/// With these options, and yet to be loaded. Throws InputError.
std::unique_ptr<Workload> make_workload(const std::string& name, const Arguments& options);
/// The package for lack of which this build has no workload of that name; empty for any other name.
std::string_view package_lacked_by(std::string_view workload);

/// Adds --machine, which is required.
void add_machine_option(Options& options, std::string& path);
/// Adds --work-seconds and --homogeneous.
void add_prediction_options(Options& options, PredictionOptions& chosen);

}  // namespace halocline::drivers
