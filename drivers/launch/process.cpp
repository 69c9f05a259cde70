#include "launch/process.hpp"

#include <algorithm>
#include <cctype>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <halocline/mpi_models/detail/statistics.hpp>
#include <halocline/mpi_models/detail/text.hpp>
#include <halocline/mpi_models/error.hpp>

namespace halocline::drivers {
namespace {

constexpr double grace_seconds = 5;

/// A file without a name. Unlike a pipe it never fills, and needs no reader while the child runs.
class Capture {
 public:
  Capture() : file_(std::tmpfile(), std::fclose) {
    if (!file_) throw Error("cannot create a temporary file");
  }

  [[nodiscard]] int descriptor() const { return fileno(file_.get()); }

  [[nodiscard]] std::string text() const {
    std::string text(std::max<off_t>(lseek(descriptor(), 0, SEEK_END), 0), '\0');
    text.resize(std::max<ssize_t>(pread(descriptor(), text.data(), text.size(), 0), 0));
    return text;
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

std::string for_shell(const std::string& word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("%+,-./:=@_").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  return fmt::format("'{}'", fmt::join(detail::split(word, '\''), R"('\'')"));
}

/// The wait status, if the child ends in time.
std::optional<int> wait_for(pid_t child, double seconds) {
  for (const detail::Stopwatch watch; watch.seconds() < seconds;) {
    if (int status = 0; waitpid(child, &status, WNOHANG) == child) return status;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return std::nullopt;
}

}  // namespace

Invocation Invocation::with(const std::vector<std::string>& more_arguments) const {
  Invocation longer = *this;
  longer.arguments.insert(longer.arguments.end(), more_arguments.begin(), more_arguments.end());
  return longer;
}

std::string Invocation::str() const {
  std::vector<std::string> words = environment;
  std::ranges::transform(arguments, std::back_inserter(words), for_shell);
  return fmt::format("{}", fmt::join(words, " "));
}

Finished run_process(const Invocation& invocation, double limit_seconds) {
  std::vector<std::string> words =
      Invocation{{"env"}}.with(invocation.environment).with(invocation.arguments).arguments;
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });

  const Capture output;
  const Capture errors;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.descriptor(), STDERR_FILENO);
  pid_t child = 0;
  const int problem = posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (problem != 0) return {.errors = std::generic_category().message(problem)};

  const std::optional<int> status = wait_for(child, limit_seconds);
  if (status) return {.succeeded = *status == 0, .output = output.text(), .errors = errors.text()};
  kill(child, SIGTERM);  // a launcher passes this on to its ranks
  if (!wait_for(child, grace_seconds)) {
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
  }
  return {.errors = fmt::format("{}it was ended after {} s", errors.text(), limit_seconds)};
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  const auto runnable = [](const std::filesystem::path& path) { return access(path.c_str(), X_OK) == 0; };
  if (name.find('/') != std::string::npos) return runnable(name) ? std::optional(name) : std::nullopt;
  const char* const folders = std::getenv("PATH");
  for (const std::string_view folder : detail::split(folders != nullptr ? folders : "", ':')) {
    if (const auto path = std::filesystem::path(folder) / name; !name.empty() && runnable(path)) return path;
  }
  return std::nullopt;
}

std::filesystem::path own_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

}  // namespace halocline::drivers
