#include "launch/launcher.hpp"

#include <cstdlib>

#include <fmt/format.h>
#include <unistd.h>

#include <halocline/comm/hardware.hpp>
#include <halocline/comm/runtime.hpp>
#include <halocline/mpi_models/detail/text.hpp>

#include "support/report.hpp"

namespace halocline::drivers {
namespace {

constexpr double trial_seconds = 20;

std::optional<int> number_in(const char* variable) {
  const char* const value = std::getenv(variable);
  const auto number = detail::parse_integer(value != nullptr ? value : "");
  return number && *number > 0 ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

Launcher::Kind kind_of(const std::string& program) {
  const std::string version = run_process({{program, "--version"}}, trial_seconds).output;
  if (version.starts_with("slurm")) return Launcher::Kind::slurm;
  const bool open_mpi = version.find("Open MPI") != std::string::npos || version.find("OpenRTE") != std::string::npos;
  return open_mpi ? Launcher::Kind::open_mpi : Launcher::Kind::hydra;
}

/// What went wrong, if anything. Another MPI's launcher starts many jobs of one rank each, and reports success.
std::optional<std::string> try_out(const Launcher& launcher, const Layout& layout) {
  const Invocation trial = launcher.command(layout).with({"topology", "--json"});
  const Finished finished = run_process(trial, trial_seconds);
  if (!finished.succeeded) return fmt::format("'{}' failed:\n{}", trial.str(), finished.errors);
  const Json nodes = Json::parse(finished.output, nullptr, false);
  if (nodes.is_object() && std::ssize(nodes.at("nodes")) == layout.nodes &&
      std::ssize(nodes.at("nodes")[0].at("ranks")) == layout.ranks_per_node) {
    return std::nullopt;
  }
  return fmt::format("'{}' did not start one job of {} ranks; is it the launcher of {}?", trial.str(), layout.ranks(),
                     mpi_library_name());
}

}  // namespace

Invocation Launcher::prefix(const Layout& layout) const {
  const auto [nodes, ranks, threads] = layout;
  const int on_socket = binds && sockets > 1 && ranks % sockets == 0 ? ranks / sockets : 0;
  // Only Open MPI can leave cores free between the sockets' runs of ranks. The others take the sockets in turn.
  const bool in_turn = on_socket > 0 && ranks * threads < cores;
  std::string flags;
  switch (kind) {
    case Kind::open_mpi:
      flags = fmt::format("-np {} --map-by ppr:{}:{}", layout.ranks(), on_socket > 0 ? on_socket : ranks,
                          on_socket > 0 ? "socket" : "node");
      flags += binds ? fmt::format(":PE={} --bind-to core -x OMP_PROC_BIND -x OMP_PLACES", threads) : " --bind-to none";
      flags += " -x OMP_NUM_THREADS";
      break;
    case Kind::hydra:
      flags = fmt::format("-np {} -ppn {}", layout.ranks(), ranks);
      if (binds) flags += fmt::format(" -bind-to core:{}", threads);
      if (in_turn) flags += " -map-by socket";
      break;
    case Kind::slurm:
      flags = fmt::format("--nodes={} --ntasks={} --ntasks-per-node={} --cpus-per-task={} {}", nodes, layout.ranks(),
                          ranks, threads,
                          binds ? "--threads-per-core=1 --cpu-bind=cores --distribution=block:" : "--cpu-bind=none");
      if (binds) flags += in_turn ? "cyclic" : "block";
      break;
    case Kind::virtual_cluster:
      flags = fmt::format("{} {} --", nodes, ranks);
      break;
    case Kind::none:
      break;
  }
  Invocation invocation = program;
  for (const std::string_view flag : detail::words(flags)) invocation.arguments.emplace_back(flag);
  invocation.environment.push_back(fmt::format("OMP_NUM_THREADS={}", threads));
  invocation.environment.emplace_back(binds ? "OMP_PROC_BIND=close" : "OMP_PROC_BIND=false");
  if (binds) invocation.environment.emplace_back("OMP_PLACES=cores");
  return invocation;
}

Invocation Launcher::command(const Layout& layout) const {
  Invocation invocation = prefix(layout);
  if (kind == Kind::open_mpi) invocation.arguments.emplace_back("--oversubscribe");
  if (kind == Kind::open_mpi && geteuid() == 0) invocation.arguments.emplace_back("--allow-run-as-root");
  return invocation.with({own_program()});
}

Launcher usual_launcher() {
  const bool open_mpi = mpi_library_name().starts_with("Open MPI") || !built_with_mpi();
  return {.kind = open_mpi ? Launcher::Kind::open_mpi : Launcher::Kind::hydra, .program = {{"mpirun"}}};
}

Allocation current_allocation() {
  const Hardware hardware = local_hardware();
  int cores = static_cast<int>(hardware.bound_cores.size());
  if (const auto granted = number_in("SLURM_CPUS_ON_NODE"))
    cores = std::min(cores, *granted / hardware.threads_per_core);
  return {.nodes = number_in("SLURM_JOB_NUM_NODES").value_or(1),
          .cores = std::max(cores, 1),
          .sockets = static_cast<int>(hardware.bound_sockets.size()),
          .whole_nodes = cores == hardware.cores};
}

Launcher find_launcher(const std::string& wanted, const Allocation& allocation) {
  if (!built_with_mpi()) {
    if (!wanted.empty()) throw InputError("this build has no MPI, so it takes no launcher");
    return {.kind = Launcher::Kind::none};
  }
  std::vector<std::string> names{HALOCLINE_MPIEXEC, "mpirun", "mpiexec", "srun"};
  if (!wanted.empty()) names = {wanted};
  std::string first_trouble;
  for (const std::string& name : names) {
    const auto path = find_program(name);
    if (!path) continue;
    // Launchers bind by the whole node's numbering, and some containers forbid binding.
    for (const bool binds : {true, false}) {
      if (binds && !allocation.whole_nodes) continue;
      Launcher launcher{.kind = kind_of(*path),
                        .program = {{*path}},
                        .binds = binds,
                        .sockets = allocation.sockets,
                        .cores = allocation.cores};
      const auto trouble = try_out(launcher, {std::min(allocation.nodes, 2), std::min(allocation.cores, 2), 1});
      if (!trouble) return launcher;
      if (first_trouble.empty()) first_trouble = *trouble;
    }
  }
  if (!first_trouble.empty()) throw Error("no launcher works here; name one with --launcher. " + first_trouble);
  throw InputError(wanted.empty() ? "found neither mpirun nor srun; put one on PATH, or name it with --launcher"
                                  : fmt::format("cannot find the launcher '{}'", wanted));
}

std::optional<Launcher> find_virtual_cluster(const std::string& rate) {
  const auto script = (own_program().parent_path() / HALOCLINE_VCLUSTER).lexically_normal();
  const std::string mpi = usual_launcher().kind == Launcher::Kind::open_mpi ? "openmpi" : "mpich";
  Launcher launcher{.kind = Launcher::Kind::virtual_cluster,
                    .program = {{script, "--mpi", mpi, "--rate", rate, "--pin"}},
                    .binds = false};
  if (try_out(launcher, {2, 1, 1})) return std::nullopt;
  return launcher;
}

}  // namespace halocline::drivers
