#pragma once

#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "workloads/command.hpp"

namespace halocline::drivers {

/// The parsed arguments: a command, a request for help, or an error. Nothing is printed or thrown here, because the
/// process does not yet know whether it is the rank that speaks.
class CommandLine {
 public:
  CommandLine(int argc, char** argv);

  [[nodiscard]] Command* command() const { return command_; }
  [[nodiscard]] const std::string& help() const { return help_; }
  [[nodiscard]] std::exception_ptr error() const { return error_; }
  [[nodiscard]] bool json() const { return json_; }
  [[nodiscard]] const std::string& emulated_nodes() const { return emulated_nodes_; }

 private:
  std::vector<std::unique_ptr<Command>> commands_;
  Command* command_ = nullptr;
  std::string help_;
  std::exception_ptr error_;
  bool json_ = false;
  std::string emulated_nodes_;
};

}  // namespace halocline::drivers
