#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <halocline/base/json_input.hpp>
#include <halocline/mpi_models/advice.hpp>
#include <halocline/solvers/calibration.hpp>

#include "report/page.hpp"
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

class Workload;

/// A command stands alone, takes a workload, or may do either.
struct CommandEntry {
  std::string name;
  std::string summary;
  std::unique_ptr<Command> (*make)() = nullptr;
  std::unique_ptr<Command> (*make_for)(std::unique_ptr<Workload>) = nullptr;
  bool runs_it = false;            ///< So it takes only those that can run.
  bool launches_it = false;        ///< As jobs of its own, in layouts that it chooses.
  bool hidden = false;             ///< It is for the program's own use.
  std::string example{};           ///< Of the command alone.
  std::string workload_example{};  ///< With {} for a workload's example.
};

/// What can be predicted. Whatever else a workload can do, it says by also deriving from the abilities below.
class Workload {
 public:
  struct About {
    std::string name;
    std::string summary;
    std::string example;    ///< Its name and some options, for --help.
    Arguments size_keys{};  ///< The settings that say most about a job's size. A report shows the first that it has.
  };

  explicit Workload(About facts) : about(std::move(facts)) {}
  virtual ~Workload() = default;

  virtual void add_options(Options& options) = 0;
  /// All that its options name.
  [[nodiscard]] virtual Files files() const { return {}; }
  /// Checks the options, and reads what it needs of the input to know the problem's size. Called before all that
  /// follows.
  virtual void load(const Context& context) = 0;
  /// Runs no kernel and does not communicate. Several threads may call it at once.
  [[nodiscard]] virtual Plan plan(const Machine& machine, const Placement& placement,
                                  const PredictionOptions& options) const = 0;
  /// Whether a rank can use more than one core.
  [[nodiscard]] virtual bool threaded() const { return !uses_gpu(); }
  /// Whether each rank computes on one.
  [[nodiscard]] virtual bool uses_gpu() const { return false; }

  [[nodiscard]] const std::string& name() const { return about.name; }
  /// Null if it lacks the ability.
  template <class Ability>
  [[nodiscard]] const Ability* as() const {
    return dynamic_cast<const Ability*>(this);
  }

  const About about;
};

/// For `run`, `tour` and `validate`.
struct Runnable {
  /// Collective. With a machine, it makes the same choices as `plan`.
  [[nodiscard]] virtual Outcome run(const Context& context, const Machine* machine) const = 0;
  /// Runs that take a second or two on one core.
  [[nodiscard]] virtual std::vector<Arguments> tour_cases() const = 0;
  /// Runs of at most a few tenths of a second, at sizes that the calibration does not time; some mostly communicate.
  [[nodiscard]] virtual std::vector<Arguments> validation_cases() const { return {}; }
};

/// Its `run` heeds the context's checkpoint file.
struct Resumable : Runnable {};

/// For `probe`: it has kernels of its own.
struct Calibrated {
  /// For the compute costs that `plan` names, at each of these working sets of a core.
  [[nodiscard]] virtual Calibration calibration(Backend backend,
                                                const std::vector<double>& working_set_bytes) const = 0;
};

/// It has kernels for a GPU, which the cuda back end runs, and which --gpu predicts in any build.
class Accelerated {
 public:
  /// As Calibrated's, for one GPU. Each run ends in a fence.
  [[nodiscard]] virtual Calibration device_calibration(const std::vector<double>& working_set_bytes) const = 0;
  [[nodiscard]] bool asks_for_gpu() const { return gpu_; }

 protected:
  void add_gpu_option(Options& options) {
    options.flag("--gpu", gpu_, "Each rank computes on a GPU, as in halocline-cuda; any build can predict that");
  }
  [[nodiscard]] bool on_device(const Context& context) const { return gpu_ || context.backend == Backend::cuda; }

 private:
  bool gpu_ = false;
};

/// For weak scaling.
struct Growing {
  /// The job with about `factor` times the work. Throws InputError if its input fixes its size.
  [[nodiscard]] virtual Growth grown(double factor) const = 0;
};

/// It describes the user's own program.
struct Foreign {
  /// What a launcher is to start.
  [[nodiscard]] virtual std::string program() const = 0;
};

/// Its ranks are given, as a recording's are, so that what is open is which of them share a node.
struct Seatable : Foreign {
  [[nodiscard]] virtual int ranks() const = 0;
  /// Its plan with the seating that `advise` would choose.
  [[nodiscard]] virtual Plan best_plan(const Machine& machine, const Placement& placement,
                                       const PredictionOptions& options) const = 0;
};

/// The program deals its blocks to ranks without regard to their nodes, and could do better.
struct Rearrangeable {
  /// Nothing if it does so already.
  [[nodiscard]] virtual std::optional<Schedule> node_aware_schedule(const Placement& placement) const = 0;
};

/// For `report`.
struct Illustrated {
  /// Adds the title, the findings and the figures of a `result`, if that has any to draw.
  virtual void draw(const JsonValue& result, report::Section& section) const = 0;
  /// Of the file in which it stores a result alone, if it does.
  [[nodiscard]] virtual std::string result_format() const { return ""; }
};

/// Its `output` is a field, which a report shows. The tour takes these jobs as its examples.
struct Showcase {
  /// A short one, to trace.
  [[nodiscard]] virtual Arguments small_job() const = 0;
  /// One for a cluster, to advise on.
  [[nodiscard]] virtual Arguments large_job() const = 0;
  /// One that sends the same on any number of ranks, to record and describe.
  [[nodiscard]] virtual Arguments regular_job() const = 0;
};

/// It adds commands to the program.
struct Commanding {
  [[nodiscard]] virtual std::vector<CommandEntry> commands() const = 0;
};

/// A fresh one of each.
std::vector<std::unique_ptr<Workload>> make_workloads();
template <class Ability>
std::vector<std::unique_ptr<Workload>> make_workloads_that_are() {
  auto workloads = make_workloads();
  std::erase_if(workloads, [](const auto& workload) { return workload->template as<Ability>() == nullptr; });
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
