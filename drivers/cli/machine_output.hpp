#pragma once

#include <string>

#include <halocline/mpi_models/machine.hpp>

#include "workloads/command.hpp"

namespace halocline::drivers {

/// The options -o, --append and --replace of the commands that make a machine file. Unless one of those says
/// otherwise, a file gives way only to one that renews all its measurements.
class MachineOutput {
 public:
  void add_options(Options& options, bool required);
  [[nodiscard]] Output output() const;

  /// The machine to add to.
  [[nodiscard]] Machine open(const Context& context);
  /// Throws InputError if the file has measurements of which `machine` has no kin, whatever their values.
  void check_renewed_by(const Machine& machine) const;
  /// What the file has now, if it is to be renewed.
  [[nodiscard]] const Machine& earlier() const { return earlier_; }
  [[nodiscard]] Report close(const Context& context, const Machine& machine) const;

 private:
  std::string path_;
  bool append_ = false;
  bool replace_ = false;
  Machine earlier_;
};

/// Puts `fresh` in place of the machine's times of the same operations in the same layouts.
void renew_operations(const std::vector<OperationTimes>& fresh, Machine& machine);
/// Before measurements of a real network go in, removes all that was measured on an emulated one.
void drop_emulated_network(Machine& machine);

}  // namespace halocline::drivers
