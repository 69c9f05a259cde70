// How a recording starts and ends.

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <set>
#include <utility>

#include <link.h>
#include <sched.h>
#include <unistd.h>

#include <halocline/mpi_models/trace/recorder_protocol.hpp>

#include "intercept.hpp"

namespace halocline::recorder {
namespace {

using namespace trace::protocol;  // NOLINT(google-build-using-namespace)

/// Where to record, as the environment said before the program could change that or its directory.
struct Destination {
  std::string folder;
  std::string scratch;
}* destination = nullptr;

MPI_Comm own_world = MPI_COMM_NULL;

void say(const std::string& text) { std::fprintf(stderr, "halocline: %s\n", text.c_str()); }

void leave_mark(const char* name) {
  if (!destination->scratch.empty()) std::ofstream(destination->scratch + '/' + name);
}

bool has_two_mpis() {
  int count = 0;
  const auto visit = [](dl_phdr_info* library, std::size_t, void* so_far) {
    const std::string name = std::filesystem::path(library->dlpi_name).filename();
    *static_cast<int*>(so_far) += name.starts_with("libmpi.so") || name.starts_with("libmpich.so") ? 1 : 0;
    return 0;
  };
  dl_iterate_phdr(visit, &count);
  return count > 1;
}

/// Another MPI has other types, so the wrappers would wreck its calls. Such a program starts again, without them.
[[gnu::constructor]] void on_load(int, char** argv) {
  const char* const folder = std::getenv(folder_variable);
  const char* const scratch = std::getenv(scratch_variable);
  if (folder != nullptr && *folder == '\0') return;
  std::error_code ignored;
  destination = new Destination{std::filesystem::absolute(folder != nullptr ? folder : "halocline-recording", ignored),
                                scratch != nullptr ? scratch : ""};
  if (scratch == nullptr || !has_two_mpis()) return;
  leave_mark(foreign_mark);
  const std::string preloaded = std::getenv("LD_PRELOAD") != nullptr ? std::getenv("LD_PRELOAD") : "";
  setenv("LD_PRELOAD", preloaded.substr(std::min(preloaded.find(':'), preloaded.size())).c_str(), 1);
  unsetenv(scratch_variable);
  for (const char* variable : kokkos_tool_variables) unsetenv(variable);
  execv(std::filesystem::read_symlink("/proc/self/exe", ignored).c_str(), argv);
}

/// The socket that the process is bound to, or -1.
int own_socket() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0) return -1;
  std::set<int> sockets;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (!CPU_ISSET(cpu, &allowed)) continue;
    int socket = -1;
    std::ifstream("/sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/topology/physical_package_id") >> socket;
    sockets.insert(socket);
  }
  return sockets.size() == 1 ? *sockets.begin() : -1;
}

/// A rank that is not being recorded never comes.
void join_others() {
  constexpr double patience_seconds = 30;
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Comm_idup(MPI_COMM_WORLD, &own_world, &request);
  int done = 0;
  for (const double start = PMPI_Wtime(); done == 0 && PMPI_Wtime() - start < patience_seconds;)
    PMPI_Test(&request, &done, MPI_STATUS_IGNORE);
  if (done == 0) say("still waiting for the other ranks; every rank of the job must run under 'halocline record'");
  PMPI_Wait(&request, MPI_STATUS_IGNORE);
}

detail::tracing::Alignment align(const Summary& summary) {
  return detail::tracing::align_clocks(
      summary.rank, summary.ranks,
      [](auto words, int peer) { PMPI_Send(words.data(), words.size(), MPI_INT64_T, peer, 0, own_world); },
      [](auto words, int peer) {
        PMPI_Recv(words.data(), words.size(), MPI_INT64_T, peer, 0, own_world, MPI_STATUS_IGNORE);
      });
}

/// Collective. On rank 0, the names that any rank has counted.
std::string gather_unmodelled(const Summary& summary) {
  std::string own;
  for (const auto& entry : summary.unmodelled) own += entry.first + '\n';
  const auto length = static_cast<int>(own.size());
  std::vector<int> lengths(summary.ranks);
  PMPI_Gather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, 0, own_world);
  std::vector<int> offsets(summary.ranks + 1);
  std::partial_sum(lengths.begin(), lengths.end(), offsets.begin() + 1);
  std::string all(offsets.back(), '\0');
  PMPI_Gatherv(own.data(), length, MPI_CHAR, all.data(), lengths.data(), offsets.data(), MPI_CHAR, 0, own_world);

  std::set<std::string> names;
  for (std::size_t at = 0; at < all.size(); at = all.find('\n', at) + 1)
    names.insert(all.substr(at, all.find('\n', at) - at));
  std::string list;
  for (const std::string& name : names) list += (list.empty() ? "" : ", ") + name;
  return list;
}

}  // namespace

void Recorder::begin(Summary summary) {
  summary.socket = own_socket();
  summary.threads = std::max(number_from({"OMP_NUM_THREADS"}, 1), 1);
  std::getline(std::ifstream("/proc/self/cmdline"), summary.program, '\xff');
  std::ranges::replace(summary.program, '\0', ' ');
  if (summary.program.ends_with(' ')) summary.program.pop_back();
  summary.emulated = detail::tracing::pretend_nodes();

  setenv(folder_variable, "", 1);
  std::error_code ignored;  // the log will say so
  std::filesystem::create_directories(destination->folder, ignored);
  leave_mark(seen_mark);
  const std::string path = (destination->scratch.empty() ? destination->folder : destination->scratch) + "/." +
                           std::to_string(summary.rank) + '-' + std::to_string(getpid()) + ".part";
  // Other threads may use it to the end. Kept in reach, it is no leak to a sanitizer either.
  [[gnu::used]] static Recorder* recorder = nullptr;
  recorder = new Recorder(destination->folder, path, std::move(summary));
  if (own_world != MPI_COMM_NULL) {
    recorder->measure_polls();
    PMPI_Barrier(own_world);
  }
  recorder->log.enter(Activity::run, "run");
  running = recorder;
}

/// Through the wrapper and past it. Polls that find nothing leave no event.
void Recorder::measure_polls() {
  const auto nanoseconds_with = [](decltype(&PMPI_Test) test) {
    constexpr int calls = 500;
    MPI_Request request = MPI_REQUEST_NULL;
    int done = 0;
    std::int64_t least = INT64_MAX;
    for (int trial = 0; trial < 10; ++trial) {
      const std::int64_t before = detail::tracing::wall_nanoseconds();
      for (int call = 0; call < calls; ++call) test(&request, &done, MPI_STATUS_IGNORE);
      least = std::min(least, detail::tracing::wall_nanoseconds() - before);
    }
    return static_cast<double>(least) / calls;
  };
  running = this;
  const double cost = nanoseconds_with(PMPI_Test) - nanoseconds_with(HALOCLINE_NEXT(PMPI_Test));
  running = nullptr;
  polls.forget_streak();
  polls.untimed_cost = std::max(cost, 0.0);
}

/// The program has got too far to start again, and its calls would reach our MPI with the other's types.
void Recorder::check_mpi() {
  if (destination == nullptr || !has_two_mpis()) return;
  leave_mark(foreign_mark);
  if (launched_rank() == 0) say("the program has loaded another MPI than the recorder's, and cannot go on under it");
  std::fflush(nullptr);
  _exit(1);
}

void Recorder::start_with_kokkos() {
  if (destination == nullptr || running != nullptr) return;
  Summary summary{.rank = launched_rank(),
                  .ranks = number_from({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}, 1)};
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  summary.node = static_cast<int>(std::hash<std::string>{}(host.data()) >> 33);
  const std::int64_t now = detail::tracing::wall_nanoseconds();  // without messages, only the time of day aligns clocks
  summary.alignments.fill({.wall = now, .offset = detail::tracing::new_run_number() - now});
  begin(std::move(summary));
}

void Recorder::start_with_mpi() {
  if (destination == nullptr || own_world != MPI_COMM_NULL) return;
  delete running.exchange(nullptr);
  Summary summary{.run = detail::tracing::new_run_number()};
  join_others();
  PMPI_Comm_rank(own_world, &summary.rank);
  PMPI_Comm_size(own_world, &summary.ranks);
  PMPI_Bcast(&summary.run, 1, MPI_INT64_T, 0, own_world);
  MPI_Comm node = MPI_COMM_NULL;
  PMPI_Comm_split_type(own_world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  PMPI_Allreduce(&summary.rank, &summary.node, 1, MPI_INT, MPI_MIN, node);
  PMPI_Comm_free(&node);
  summary.alignments[0] = align(summary);
  begin(std::move(summary));
}

void Recorder::end(const std::string& unmodelled_names, bool all_written) {
  if (all_written) log.commit(folder_, summary_);
  if (!log.failure().empty()) {
    say("rank " + std::to_string(summary_.rank) + " cannot write its recording in " + folder_ + ": " + log.failure());
  } else if (all_written && summary_.rank == 0) {
    say("recorded " + std::to_string(summary_.ranks) + " rank(s) in " + folder_ +
        (own_world == MPI_COMM_NULL ? ": Kokkos's kernels, and no MPI call" : ""));
    if (!unmodelled_names.empty()) say("seen and timed, but not modelled: " + unmodelled_names);
  }
  log.discard();
}

void Recorder::finish_with_kokkos() {
  Recorder* const recorder = own_world == MPI_COMM_NULL ? running.exchange(nullptr) : nullptr;
  if (recorder == nullptr) return;
  recorder->log.stop();
  recorder->log.close(recorder->summary_);
  recorder->end("", recorder->log.failure().empty());
}

void Recorder::finish_with_mpi() {
  Recorder* const recorder = own_world != MPI_COMM_NULL ? running.exchange(nullptr) : nullptr;
  if (recorder == nullptr) return;
  recorder->log.stop();
  Summary& summary = recorder->summary_;
  summary.alignments[1] = align(summary);
  recorder->log.close(summary);
  int written = recorder->log.failure().empty() ? 1 : 0;
  PMPI_Allreduce(MPI_IN_PLACE, &written, 1, MPI_INT, MPI_MIN, own_world);
  recorder->end(gather_unmodelled(summary), written != 0);
  PMPI_Comm_free(&own_world);
  delete std::exchange(destination, nullptr);  // so that a late start of Kokkos records nothing over it
}

}  // namespace halocline::recorder
