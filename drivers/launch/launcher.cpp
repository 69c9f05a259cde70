#include "launch/launcher.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <halocline/base/text.hpp>
#include <halocline/comm/hardware.hpp>
#include <halocline/comm/runtime.hpp>

namespace halocline::drivers {
namespace {

std::optional<int> number_in(const char* variable) {
  const auto number = parse_integer(environment_variable(variable));
  return number && *number > 0 ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

/// Only Open MPI can leave cores free between the sockets' runs of ranks. The others take the sockets in turn.
struct Dealing {
  int on_socket;  // 0 if the ranks are not dealt evenly
  bool in_turn;

  Dealing(const Launcher& launcher, const Layout& layout) {
    const int ranks = layout.ranks_per_node;
    on_socket = launcher.binds && launcher.sockets > 1 && ranks % launcher.sockets == 0 ? ranks / launcher.sockets : 0;
    in_turn = on_socket > 0 ? ranks * layout.threads < launcher.cores : launcher.binds && launcher.spreads && ranks > 1;
  }
};

/// Intel's launcher takes Hydra's flags for binding, and ignores them.
std::vector<std::string> intel_pinning(const Launcher& launcher, const Layout& layout) {
  if (!launcher.binds) return {"I_MPI_PIN=off"};
  return {"I_MPI_PIN=on", launcher.smt ? "I_MPI_PIN_CELL=unit" : "I_MPI_PIN_CELL=core", "I_MPI_PIN_DOMAIN=omp:compact",
          Dealing(launcher, layout).in_turn ? "I_MPI_PIN_ORDER=scatter" : "I_MPI_PIN_ORDER=compact"};
}

std::string flags_for(const Launcher& launcher, const Layout& layout) {
  const auto [nodes, ranks, threads] = layout;
  const bool binds = launcher.binds;
  const auto [on_socket, in_turn] = Dealing(launcher, layout);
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
    case Launcher::Kind::intel:
      return fmt::format("-np {} -ppn {}", layout.ranks(), ranks);
    case Launcher::Kind::pals:
      return fmt::format("-n {} --ppn {} --depth {} --cpu-bind {}", layout.ranks(), ranks, threads,
                         binds ? "depth" : "none");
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
  if (kind == Kind::intel) std::ranges::copy(intel_pinning(*this, layout), std::back_inserter(invocation.environment));
  return invocation;
}

Invocation Launcher::command(const Layout& layout) const {
  Invocation invocation = prefix(layout);
  if (kind == Kind::open_mpi && oversubscribes) invocation.arguments.emplace_back("--oversubscribe");
  if (kind == Kind::open_mpi && geteuid() == 0) invocation.arguments.emplace_back("--allow-run-as-root");
  return invocation.with({own_program()});
}

Launcher::Kind kind_of(const std::string& program) {
  constexpr double answer_seconds = 20;
  const Finished asked = run_process({{program, "--version"}}, answer_seconds);
  const std::string version = asked.output + asked.errors;
  const auto says = [&](std::string_view name) { return version.find(name) != std::string::npos; };
  if (version.starts_with("slurm")) return Launcher::Kind::slurm;
  if (says("Open MPI") || says("OpenRTE")) return Launcher::Kind::open_mpi;
  if (says("Intel(R) MPI")) return Launcher::Kind::intel;
  const bool pals = version.starts_with("mpiexec version") ||
                    find_program(program).value_or("").string().find("/pals/") != std::string::npos;
  return pals ? Launcher::Kind::pals : Launcher::Kind::hydra;
}

Launcher usual_launcher() {
  const std::string library = mpi_library_name();
  if (library.starts_with("Open MPI") || !built_with_mpi())
    return {.kind = Launcher::Kind::open_mpi, .program = {{"mpirun"}}};
  if (library.starts_with("Intel")) return {.kind = Launcher::Kind::intel, .program = {{"mpiexec"}}};
  if (library.find("CRAY") != std::string::npos) return {.kind = Launcher::Kind::pals, .program = {{"mpiexec"}}};
  return {.kind = Launcher::Kind::hydra, .program = {{"mpirun"}}};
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
  // Slurm's CPUs are hardware threads at most sites and cores at some. They are cores if the process has just so many.
  if (const auto granted = number_in("SLURM_CPUS_ON_NODE"); granted && granted != std::ssize(hardware.bound_cores))
    cores = std::min(cores, *granted / hardware.threads_per_core);
  return {.nodes = number_in("SLURM_JOB_NUM_NODES").value_or(1),
          .cores = std::max(cores, 1),
          .sockets = static_cast<int>(hardware.bound_sockets.size()),
          .whole_nodes = cores == hardware.cores};
}

}  // namespace halocline::drivers
