#include <array>
#include <cstdlib>
#include <utility>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
#include <halocline/base/text.hpp>
#include <halocline/comm/runtime.hpp>

#include "communicator_state.hpp"
#include "launcher_path.hpp"
#include "mpi.hpp"

namespace halocline {
namespace {

/// A family of launchers, and the variables in which it tells a process of its place.
struct LauncherVariables {
  const char* ranks = nullptr;
  const char* rank = nullptr;
  std::string_view name;
};

/// Slurm's are last, since the others may run inside one of its steps.
constexpr std::array launchers{
    LauncherVariables{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "Open MPI's mpirun"},
    LauncherVariables{"PMI_SIZE", "PMI_RANK", "a launcher such as MPICH's or Intel MPI's mpiexec.hydra, or srun"},
    LauncherVariables{"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "srun"}};

LauncherVariables own_launcher() {
  for (const LauncherVariables& launcher : launchers) {
    if (std::getenv(launcher.ranks) != nullptr) return launcher;
  }
  return {};
}

int launcher_says(const char* variable, int otherwise) {
  const char* const value = variable == nullptr ? nullptr : std::getenv(variable);
  return value == nullptr ? otherwise : static_cast<int>(parse_integer(value).value_or(otherwise));
}

}  // namespace

int launched_ranks() { return launcher_says(own_launcher().ranks, 1); }
int launched_rank() { return launcher_says(own_launcher().rank, 0); }

namespace detail {

void refuse_copies(int ranks) {
  const int copies = launched_ranks();
  if (ranks > 1 || copies <= 1) return;
  if (!mpi::available())
    reject("this build has no MPI, so its {} copies would each do the whole job; run it without a launcher", copies);
  reject(
      "{} started {} processes ({} says so), but to this build's MPI, {}, each is a job of its own, and they "
      "would write over each other. Use that MPI's launcher, which was {} when this was built, or give srun "
      "an --mpi that it supports. For separate jobs, unset {}",
      own_launcher().name, copies, own_launcher().ranks, mpi::library_name(), launcher_path, own_launcher().ranks);
}

void check_thread_support(int threads, bool speaks) {
  const mpi::ThreadSupport support = mpi::thread_support();
  if (!support.this_thread)
    throw Error("only the thread that started MPI may call it, unless that asked for MPI_THREAD_SERIALIZED or more");
  static bool warned = false;
  if (threads == 1 || support.other_threads || !speaks || std::exchange(warned, true)) return;
  fmt::print(stderr,
             "halocline: warning: this program runs {} threads, but started MPI for one; call MPI_Init_thread with "
             "MPI_THREAD_FUNNELED\n",
             threads);
}

}  // namespace detail
}  // namespace halocline
