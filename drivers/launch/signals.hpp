#pragma once

#include <csignal>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

namespace halocline::drivers {

/// Gives some signals to a handler for as long as it lives. Those that are ignored, as under nohup, stay so.
class SignalScope {
 public:
  SignalScope(std::initializer_list<int> signals, void (*handler)(int));
  SignalScope(const SignalScope&) = delete;
  SignalScope& operator=(const SignalScope&) = delete;
  ~SignalScope();

 private:
  std::vector<std::pair<int, struct sigaction>> before_;
};

/// Ctrl-C, a hang-up and a scheduler's signals remove the files that are half written before they end the process. If
/// it `speaks`, it names the signal.
[[nodiscard]] SignalScope end_cleanly_on_signals(bool speaks);

/// These are only noted, for `noted_signal`.
[[nodiscard]] SignalScope note_signals(std::initializer_list<int> signals);
/// 0 for none.
int noted_signal();

/// Makes a write past `ulimit -f` fail as one to a full disk does; otherwise it ends the process.
[[nodiscard]] SignalScope survive_file_size_limit();

std::string_view signal_name(int signal);

}  // namespace halocline::drivers
