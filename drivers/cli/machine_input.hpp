#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "workloads/workload.hpp"

namespace halocline::drivers {

/// The options --machine and --compute-from of the commands that predict.
class MachineInput {
 public:
  void add_options(Options& options) {
    add_machine_option(options, path_);
    options.text(
        {"--compute-from", "FILE", "Take the compute costs from this machine file, such as your workstation's"},
        compute_path_);
  }

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool borrows() const { return !compute_path_.empty(); }
  [[nodiscard]] std::vector<std::string> paths() const { return {path_, compute_path_}; }

  [[nodiscard]] Machine read(const Context& context) const {
    constexpr double noise_between_processors = 0.5;
    Machine machine = context.read_machine(path_);
    if (!borrows()) return machine;
    machine.compute = context.read_machine(compute_path_).compute;
    refuse_if(machine.compute.empty(), "{}: it has no compute costs; 'halocline probe' measures them", compute_path_);
    for (auto& [kind, samples] : machine.compute) {
      for (ComputeSample& sample : samples) sample.noise = std::max(sample.noise, noise_between_processors);
    }
    return machine;
  }

  /// What to call the cluster.
  [[nodiscard]] std::string name_of(const Machine& machine) const {
    return machine.name.empty() ? path_ : machine.name;
  }

 private:
  std::string path_;
  std::string compute_path_;
};

}  // namespace halocline::drivers
