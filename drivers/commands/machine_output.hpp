#pragma once

#include <filesystem>
#include <string>

#include <halocline/mpi_models/machine_file.hpp>

#include "command.hpp"
#include "support/machine_report.hpp"

namespace halocline::drivers {

/// The options -o and --append of the commands that make a machine file.
class MachineOutput {
 public:
  void add_options(Options& options, bool required) {
    options.text(
        {.names = "-o,--output", .placeholder = "FILE", .help = "The machine file to write", .required = required},
        path_);
    options.flag("--append", append_, "Keep what the file has, but for the links that this run replaces");
  }

  /// The machine to add to. Fails now if the file could not be written later.
  [[nodiscard]] Machine open(const Context& context) const {
    if (append_ && path_.empty()) throw InputError("--append needs -o FILE");
    if (path_.empty()) return {};
    context.check_writable(path_);
    const bool exists = !context.on_root([&] { return std::filesystem::exists(path_) ? path_ : ""; }).empty();
    return append_ && exists ? context.read_machine(path_) : Machine{};
  }

  /// Fails if the output would replace this log.
  void spare(const std::string& log_path) const { refuse_to_overwrite(path_, {log_path}); }

  [[nodiscard]] Report close(const Context& context, const Machine& machine) const {
    if (!path_.empty()) context.do_on_root([&] { write_machine(machine, path_); });
    return describe_machine(machine);
  }

 private:
  std::string path_;
  bool append_ = false;
};

}  // namespace halocline::drivers
