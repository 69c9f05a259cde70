#include "launch/signals.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include <unistd.h>

#include <halocline/base/temporary.hpp>

namespace halocline::drivers {
namespace {

std::atomic<int> last_noted = 0;

[[noreturn]] void end_silently(int signal) {
  Temporary::remove_all();
  std::signal(signal, SIG_DFL);
  std::raise(signal);   // so that the parent learns how this ended
  _exit(128 + signal);  // a container's first process is immune to that
}

[[noreturn]] void end_aloud(int signal) {
  std::array<char, 64> line{};
  char* end = line.data();
  for (const std::string_view part : {{"halocline: stopped by "}, signal_name(signal), {"\n"}})
    end = std::ranges::copy(part, end).out;
  [[maybe_unused]] const auto written = write(STDERR_FILENO, line.data(), end - line.data());
  end_silently(signal);
}

}  // namespace

SignalScope::SignalScope(std::initializer_list<int> signals, void (*handler)(int)) {
  struct sigaction wanted = {};
  wanted.sa_handler = handler;
  wanted.sa_flags = SA_RESTART | SA_NODEFER;
  for (const int signal : signals) {
    struct sigaction before = {};
    sigaction(signal, nullptr, &before);
    if (before.sa_handler == SIG_IGN) continue;
    before_.emplace_back(signal, before);
    sigaction(signal, &wanted, nullptr);
  }
}

SignalScope::~SignalScope() {
  for (const auto& [signal, action] : before_) sigaction(signal, &action, nullptr);
}

SignalScope end_cleanly_on_signals(bool speaks) {
  return {{SIGINT, SIGHUP, SIGTERM, SIGUSR1, SIGUSR2}, speaks ? end_aloud : end_silently};
}

SignalScope note_signals(std::initializer_list<int> signals) {
  return {signals, [](int signal) { last_noted = signal; }};
}

int noted_signal() { return last_noted; }

SignalScope survive_file_size_limit() {
  return {{SIGXFSZ}, [](int) {}};  // to ignore it would pass that on to the programs that this one starts
}

std::string_view signal_name(int signal) {
  for (const auto& [number, name] : {std::pair(SIGINT, "SIGINT"),
                                     {SIGHUP, "SIGHUP"},
                                     {SIGTERM, "SIGTERM"},
                                     {SIGUSR1, "SIGUSR1"},
                                     {SIGUSR2, "SIGUSR2"}}) {
    if (signal == number) return name;
  }
  return "a signal";
}

}  // namespace halocline::drivers
