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
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <halocline/base/refusal.hpp>
#include <halocline/base/statistics.hpp>
#include <halocline/base/text.hpp>

namespace halocline::drivers {
namespace {

constexpr double grace_seconds = 5;

/// A file, without a name if it is given none. Unlike a pipe it never fills, and needs no reader while the child runs.
class Capture {
 public:
  explicit Capture(const std::string& path)
      : file_(path.empty() ? std::tmpfile() : std::fopen(path.c_str(), "w+e"), std::fclose) {
    if (!file_)
      throw Error(fmt::format("cannot create {}: {}", path.empty() ? "a temporary file" : path,
                              std::generic_category().message(errno)));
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
  return fmt::format("'{}'", fmt::join(split_at(word, '\''), R"('\'')"));
}

/// The wait status, if the child ends in time.
std::optional<int> wait_for(pid_t child, double seconds) {
  for (const Stopwatch watch; watch.seconds() < seconds;) {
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
  return joined(words, " ");
}

Invocation Invocation::of_words(std::string_view line) {
  const auto words = words_of(line);
  if (words.empty()) throw InputError("a command cannot be blank");
  return {{words.begin(), words.end()}};
}

void become(Invocation invocation, int orphan_signal) {
  prctl(PR_SET_PDEATHSIG, orphan_signal);
  for (std::string& setting : invocation.environment) putenv(setting.data());
  std::vector<char*> words(invocation.arguments.size() + 1);
  std::ranges::transform(invocation.arguments, words.begin(), [](std::string& word) { return word.data(); });
  if (invocation.directory.empty() || chdir(invocation.directory.c_str()) == 0) execvp(words[0], words.data());
  std::perror(words[0]);
  _exit(126);  // as a shell does
}

Finished run_process(const Invocation& invocation, double limit_seconds, const std::string& log_stem) {
  const Capture output(log_stem.empty() ? "" : log_stem + "out");
  const Capture errors(log_stem.empty() ? "" : log_stem + "err");
  const pid_t child = fork();
  if (child < 0) throw Error("cannot start a process: " + std::generic_category().message(errno));
  if (child == 0) {
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output.descriptor(), STDOUT_FILENO);
    dup2(errors.descriptor(), STDERR_FILENO);
    become(invocation, SIGTERM);  // a launcher passes this on to its ranks
  }

  if (const std::optional<int> status = wait_for(child, limit_seconds)) {
    return {*status == 0, output.text(), errors.text(),
            WIFEXITED(*status) ? fmt::format("exit status {}", WEXITSTATUS(*status))
                               : fmt::format("signal {}", WTERMSIG(*status))};
  }
  kill(child, SIGTERM);
  if (!wait_for(child, grace_seconds)) {
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
  }
  const std::string ending = fmt::format("it was ended after {} s", limit_seconds);
  return {.errors = errors.text() + ending, .ending = ending, .timed_out = true};
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  const auto runnable = [](const std::filesystem::path& path) { return access(path.c_str(), X_OK) == 0; };
  if (name.find('/') != std::string::npos) return runnable(name) ? std::optional(name) : std::nullopt;
  const std::string folders = environment_variable("PATH");
  for (const std::string_view folder : split_at(folders, ':')) {
    if (const auto path = std::filesystem::path(folder) / name; !name.empty() && runnable(path)) return path;
  }
  return std::nullopt;
}

std::filesystem::path own_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::filesystem::path own_helper(const std::string& name) {
  return (own_program().parent_path() / "../libexec/halocline" / name).lexically_normal();
}

std::string environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

void enter_directory(const std::filesystem::path& directory) {
  if (chdir(directory.c_str()) != 0)
    reject("{}: cannot work in this folder: {}", directory.string(), std::generic_category().message(errno));
}

}  // namespace halocline::drivers
