#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace halocline::drivers {

struct Invocation {
  std::vector<std::string> arguments;
  std::vector<std::string> environment;  ///< NAME=value, on top of this process's own.

  [[nodiscard]] Invocation with(const std::vector<std::string>& more_arguments) const;
  /// As a user would type it.
  [[nodiscard]] std::string str() const;
};

struct Finished {
  bool succeeded = false;
  std::string output;
  std::string errors;  ///< Its standard error, and why it failed if it could not say.
};

/// Runs a program to its end, or ends it after `limit_seconds`.
Finished run_process(const Invocation& invocation, double limit_seconds);

/// A name is looked for on PATH.
std::optional<std::filesystem::path> find_program(const std::string& name);

std::filesystem::path own_program();

}  // namespace halocline::drivers
