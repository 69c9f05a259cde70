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

/// One of the files that are installed for this program to start or preload.
std::filesystem::path own_helper(const std::string& name);

/// Empty if it is not set.
std::string environment_variable(const char* name);

/// Throws InputError.
void enter_directory(const std::filesystem::path& directory);

// Running a program in this process's stead, so that a launcher or a shell cannot tell the difference.

/// Runs it with this process's streams, passes signals on, and returns its wait status. It dies with this process.
int stand_in_for(const Invocation& invocation);

/// With the same exit status, or by the same signal.
[[noreturn]] void end_as(int wait_status);

/// For a child process, which gets `orphan_signal` if its parent ends.
[[noreturn]] void become(Invocation invocation, int orphan_signal);

}  // namespace halocline::drivers
