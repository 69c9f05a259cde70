#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace halocline::drivers {

struct Invocation {
  std::vector<std::string> arguments;
  std::vector<std::string> environment;  ///< NAME=value, on top of this process's own.
  std::filesystem::path directory{};     ///< Where it starts, if not here.

  /// From a program and its flags with spaces between. Throws InputError if there is none.
  static Invocation of_words(std::string_view line);

  [[nodiscard]] Invocation with(const std::vector<std::string>& more_arguments) const;
  /// As a user would type it.
  [[nodiscard]] std::string str() const;
};

struct Finished {
  bool succeeded = false;
  std::string output;
  std::string errors;  ///< Its standard error, and why it failed if it could not say.
  std::string ending;  ///< Such as "exit status 3".
  bool timed_out = false;
};

/// Runs a program to its end, or ends it after `limit_seconds` or with this process. Its streams are kept, as they
/// come, in files that begin with `log_stem` if that is given.
Finished run_process(const Invocation& invocation, double limit_seconds, const std::string& log_stem = "");

/// A name is looked for on PATH.
std::optional<std::filesystem::path> find_program(const std::string& name);

std::filesystem::path own_program();

/// Empty if it is not set.
std::string environment_variable(const char* name);

/// Throws InputError.
void enter_directory(const std::filesystem::path& directory);

}  // namespace halocline::drivers
