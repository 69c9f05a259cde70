#include "launch/stand_in.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <halocline/mpi_models/error.hpp>

namespace halocline::drivers {
namespace {

[[noreturn]] void become(Invocation invocation) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (std::string& setting : invocation.environment) putenv(setting.data());
  std::vector<char*> words(invocation.arguments.size() + 1);
  std::ranges::transform(invocation.arguments, words.begin(), [](std::string& word) { return word.data(); });
  execvp(words[0], words.data());
  std::perror(words[0]);
  _exit(126);  // as a shell does
}

}  // namespace

int stand_in_for(const Invocation& invocation) {
  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU})
    sigaddset(&awaited, signal);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  const auto on_child = std::signal(SIGCHLD, SIG_DFL);  // if it is ignored, no status is kept

  const pid_t child = fork();
  if (child < 0) throw Error("cannot start a process: " + std::generic_category().message(errno));
  if (child == 0) {
    std::signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &before, nullptr);
    become(invocation);
  }
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t origin{};
    const int signal = sigwaitinfo(&awaited, &origin);
    const bool from_terminal = origin.si_code == SI_KERNEL;  // which has told the child too
    if (signal > 0 && signal != SIGCHLD && !from_terminal) kill(child, signal);
  }
  return status;
}

void end_as(int wait_status) {
  if (WIFEXITED(wait_status)) std::exit(WEXITSTATUS(wait_status));
  const int signal = WTERMSIG(wait_status);
  const rlimit no_core{};  // the program's is the one that matters
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(signal);
  std::exit(128 + signal);
}

}  // namespace halocline::drivers
