#pragma once

#include "launch/process.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers {

/// What `advise` adds for a workload whose ranks it places: which share a node, and the files that say so.
class PlacementAdvice {
 public:
  void add_options(Options& options);
  [[nodiscard]] std::vector<Output> outputs() const;
  /// Before the long work. Throws InputError.
  void check() const;
  /// Writes the files.
  [[nodiscard]] Report report(const Workload& workload, const Machine& machine, const Candidate& best,
                              const PredictionOptions& options) const;

 private:
  [[nodiscard]] std::string hydra_file() const { return hostfile_.empty() ? "" : hostfile_ + ".mpich"; }
  [[nodiscard]] Report write_files(const Placement& seated, const Layout& layout, const std::string& program) const;

  std::string rankfile_;
  std::string hostfile_;
  std::vector<std::string> hosts_;
};

}  // namespace halocline::drivers
