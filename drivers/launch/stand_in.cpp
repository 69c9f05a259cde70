#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <halocline/comm/hardware.hpp>
#include <halocline/mpi_models/error.hpp>

#include "launch/process.hpp"

namespace halocline::drivers {
namespace {

sigset_t set_of(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

/// Terminals and launchers signal a whole process group, and then the program must not be told again. A signal does not
/// say whom else it went to, so an idle process in the same group is asked. Signals must be blocked when it is made.
class Bystander {
 public:
  Bystander() {
    std::array<int, 2> ends{-1, -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
    process_ = fork();
    line_ = ends[process_ == 0 ? 0 : 1];
    close(ends[process_ == 0 ? 1 : 0]);
    if (process_ == 0) answer();
  }
  Bystander(const Bystander&) = delete;
  Bystander& operator=(const Bystander&) = delete;
  ~Bystander() {
    close(line_);
    if (process_ > 0) waitpid(process_, nullptr, 0);
  }

  [[nodiscard]] bool also_got(int signal) const {
    int got = 0;
    return send(line_, &signal, sizeof(signal), MSG_NOSIGNAL) > 0 && read(line_, &got, sizeof(got)) > 0 &&
           got == signal;
  }

 private:
  [[noreturn]] void answer() const {
    constexpr timespec patience{.tv_nsec = 20'000'000};
    for (int signal = 0; read(line_, &signal, sizeof(signal)) > 0;) {
      const sigset_t asked = set_of({signal});
      const int got = sigtimedwait(&asked, nullptr, &patience);
      send(line_, &got, sizeof(got), MSG_NOSIGNAL);
    }
    _exit(0);
  }

  pid_t process_ = -1;
  int line_ = -1;
};

}  // namespace

int stand_in_for(const Invocation& invocation) {
  undo_openmp_pinning();
  const sigset_t awaited = set_of({SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU});
  sigset_t before;
  sigprocmask(SIG_BLOCK, &awaited, &before);
  const auto on_child = std::signal(SIGCHLD, SIG_DFL);  // if it is ignored, no status is kept

  const pid_t child = fork();
  if (child < 0) throw Error("cannot start a process: " + std::generic_category().message(errno));
  if (child == 0) {
    std::signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &before, nullptr);
    become(invocation, SIGKILL);
  }
  const Bystander bystander;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    const int signal = sigwaitinfo(&awaited, nullptr);
    if (signal > 0 && signal != SIGCHLD && !bystander.also_got(signal)) kill(child, signal);
  }
  return status;
}

void end_as(int wait_status) {
  if (WIFEXITED(wait_status)) std::exit(WEXITSTATUS(wait_status));
  const int signal = WTERMSIG(wait_status);
  const rlimit no_core{};  // the program's is the one that matters
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(signal, SIG_DFL);
  const sigset_t only = set_of({signal});
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(signal);
  std::exit(128 + signal);
}

}  // namespace halocline::drivers
