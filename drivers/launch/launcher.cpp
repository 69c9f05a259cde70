#include "launch/launcher.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <halocline/base/json_output.hpp>
#include <halocline/base/text.hpp>
#include <halocline/comm/hardware.hpp>
#include <halocline/comm/runtime.hpp>

namespace halocline::drivers {
namespace {

constexpr double trial_seconds = 20;

std::optional<int> number_in(const char* variable) {
  const auto number = parse_integer(environment_variable(variable));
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

std::string flags_for(const Launcher& launcher, const Layout& layout) {
  const auto [nodes, ranks, threads] = layout;
  const bool binds = launcher.binds;
  const int on_socket = binds && launcher.sockets > 1 && ranks % launcher.sockets == 0 ? ranks / launcher.sockets : 0;
  // Only Open MPI can leave cores free between the sockets' runs of ranks. The others take the sockets in turn.
  const bool in_turn = on_socket > 0 ? ranks * threads < launcher.cores : binds && launcher.spreads && ranks > 1;
  const std::string_view place = launcher.smt ? "hwthread" : "core";
  switch (launcher.kind) {
    case Launcher::Kind::open_mpi: {
      const std::string map = on_socket > 0 ? fmt::format("ppr:{}:socket", on_socket)
                              : in_turn     ? "socket"
                                            : fmt::format("ppr:{}:node", ranks);
      if (!binds) return fmt::format("-np {} --map-by {} --bind-to none -x OMP_NUM_THREADS", layout.ranks(), map);
      return fmt::format("-np {} {} --map-by {}:PE={} --bind-to {} -x OMP_PROC_BIND -x OMP_PLACES -x OMP_NUM_THREADS",
                         layout.ranks(), launcher.smt ? "--use-hwthread-cpus" : "", map, threads, place);
    }
    case Launcher::Kind::hydra:
      return fmt::format("-np {} -ppn {} {} {}", layout.ranks(), ranks,
                         binds ? fmt::format("-bind-to {}:{}", place, threads) : "", in_turn ? "-map-by socket" : "");
    case Launcher::Kind::slurm: {
      const std::string binding = fmt::format(
          "{} --distribution=block:{}", launcher.smt ? "--cpu-bind=threads" : "--threads-per-core=1 --cpu-bind=cores",
          in_turn ? "cyclic" : "block");
      return fmt::format("--nodes={} --ntasks={} --ntasks-per-node={} --cpus-per-task={} {} --kill-on-bad-exit", nodes,
                         layout.ranks(), ranks, threads, binds ? binding : "--cpu-bind=none");
    }
    case Launcher::Kind::virtual_cluster:
      return fmt::format("{} {} --", nodes, ranks);
    case Launcher::Kind::none:
      break;
  }
  return "";
}

}  // namespace

Invocation Launcher::prefix(const Layout& layout) const {
  const std::string flags = flags_for(*this, layout);
  Invocation invocation = program;
  for (const std::string_view flag : words_of(flags)) invocation.arguments.emplace_back(flag);
  invocation.environment.push_back(fmt::format("OMP_NUM_THREADS={}", layout.threads));
  invocation.environment.push_back(fmt::format("OMP_PROC_BIND={}", !binds ? "false" : spreads ? "spread" : "close"));
  if (binds) invocation.environment.emplace_back(smt ? "OMP_PLACES=threads" : "OMP_PLACES=cores");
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

Launcher usual_job_launcher() {
  for (const char* name : {HALOCLINE_MPIEXEC, "mpirun"}) {
    if (const auto path = built_with_mpi() ? find_program(name) : std::nullopt)
      return {.kind = kind_of(*path), .program = {{*path}}};
  }
  return {.kind = Launcher::Kind::slurm, .program = {{"srun"}}};
}

Launcher named_launcher(const std::string& line, Launcher like) {
  like.program = Invocation::of_words(line);
  const std::filesystem::path name = like.program.arguments[0];
  like.kind = name.filename() == "srun" ? Launcher::Kind::slurm
              : find_program(name)      ? kind_of(name)
                                        : usual_launcher().kind;
  return like;
}

Allocation current_allocation() {
  const Hardware hardware = local_hardware();
  int cores = static_cast<int>(hardware.bound_cores.size());
  if (hardware.allowed_cores < cores) cores = static_cast<int>(hardware.allowed_cores);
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
