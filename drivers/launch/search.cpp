#include "launch/search.hpp"

#include <fmt/format.h>

#include <halocline/base/json_output.hpp>
#include <halocline/base/text.hpp>
#include <halocline/comm/runtime.hpp>

namespace halocline::drivers {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr double trial_seconds = 20;

/// What a launcher is to start in its trial.
struct Trial {
  bool with_mpi = true;  ///< Otherwise it only has to start processes.
  fs::path other_mpi;    ///< The library that they load in place of ours, if any.

  [[nodiscard]] Words arguments() const {
    if (!with_mpi) return {"scale-rank", "--", "true"};
    if (!other_mpi.empty()) return {"scale-rank", "--", own_helper("count-ranks"), other_mpi};
    return {"topology", "--json"};
  }

  [[nodiscard]] bool shows(const Layout& layout, const std::string& output) const {
    if (!with_mpi) return true;
    if (!other_mpi.empty()) return output.find(fmt::format("a job of {} ranks", layout.ranks())) != std::string::npos;
    // A site's greetings may come before it.
    const Json nodes = Json::parse(output.substr(std::min(output.find('{'), output.size())), nullptr, false);
    return nodes.is_object() && std::ssize(nodes.at("nodes")) == layout.nodes &&
           std::ssize(nodes.at("nodes")[0].at("ranks")) == layout.ranks_per_node;
  }
};

/// What went wrong, if anything. Another MPI's launcher starts many jobs of one rank each, and reports success.
std::optional<std::string> try_out(const Launcher& launcher, const Layout& layout, const Trial& trial = {}) {
  const Invocation invocation = launcher.command(layout).with(trial.arguments());
  const Finished finished = run_process(invocation, trial_seconds);
  if (!finished.succeeded) return fmt::format("'{}' failed:\n{}", invocation.str(), finished.errors);
  if (trial.shows(layout, finished.output)) return std::nullopt;
  return fmt::format("'{}' did not start one job of {} ranks; is it the launcher of {}?", invocation.str(),
                     layout.ranks(), trial.other_mpi.empty() ? mpi_library_name() : trial.other_mpi.string());
}

/// Open MPI may count a rank's threads against the job's tasks. Only then is it told to go beyond them.
std::optional<std::string> try_out_in_job(Launcher& launcher, const Layout& layout, const Trial& trial) {
  launcher.oversubscribes = false;
  auto trouble = try_out(launcher, layout, trial);
  if (!trouble || launcher.kind != Launcher::Kind::open_mpi) return trouble;
  launcher.oversubscribes = true;
  return try_out(launcher, layout, trial) ? trouble : std::nullopt;
}

/// The file that the program would load; empty if it has none, as a script or a static program.
fs::path mpi_library_of(const std::string& program) {
  const std::string listing = run_process({{"ldd", find_program(program).value_or(program)}}, trial_seconds).output;
  for (const std::string_view line : split_at(listing, '\n')) {
    const std::vector<std::string_view> words = words_of(line);
    if (words.size() < 3 || !words[0].starts_with("libmpi")) continue;
    // Its wrappers for other languages begin alike.
    for (const std::string_view name : {"libmpi.", "libmpich.", "libmpi_cray", "libmpi_gnu", "libmpi_intel"}) {
      if (std::error_code absent; words[0].starts_with(name)) return fs::canonical(words[2], absent);
    }
  }
  return {};
}

/// Those that are installed, in the order to try them.
std::vector<Launcher> job_launchers(const Launcher& like, bool surely_our_mpi) {
  Words lines{"mpiexec", "mpirun"};  // Intel's mpirun dies of the signals that it should pass on
  if (surely_our_mpi) lines.emplace_back(HALOCLINE_MPIEXEC);
  if (!environment_variable("SLURM_JOB_ID").empty())
    lines.insert(lines.begin(), {"srun", "srun --mpi=pmix", "srun --mpi=pmi2"});
  std::vector<Launcher> launchers;
  for (const std::string& line : lines) {
    if (find_program(std::string(words_of(line)[0]))) launchers.push_back(named_launcher(line, like));
  }
  return launchers;
}

}  // namespace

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

Launcher find_job_launcher(const Launcher& like, const Layout& layout, const std::string& program) {
  if (program.empty() && !built_with_mpi()) return {.kind = Launcher::Kind::none};
  const fs::path ours = mpi_library_of(own_program());
  const fs::path theirs = program.empty() ? ours : mpi_library_of(program);
  const bool unknown = !program.empty() && theirs.empty();
  const std::vector<Launcher> launchers = job_launchers(like, !unknown && theirs == ours);

  const Layout few{std::min(layout.nodes, 2), layout.ranks_per_node, layout.threads};
  std::string troubles;
  for (const bool binds : {true, false}) {
    if (binds && !like.binds) continue;
    for (Launcher launcher : launchers) {
      launcher.binds = binds;
      // A program that does not show its MPI is taken to suit the modules' launcher, and srun if ours does.
      const bool with_mpi = !unknown || (built_with_mpi() && launcher.kind == Launcher::Kind::slurm);
      const auto trouble = try_out_in_job(launcher, few, {with_mpi, theirs == ours ? "" : theirs});
      if (!trouble) return launcher;
      if (!binds) troubles += '\n' + *trouble;
    }
  }
  throw Error("no launcher works in this job; load its MPI with --module, or name one with --mpirun" + troubles);
}

std::optional<Launcher> find_virtual_cluster(const std::string& rate) {
  const std::string mpi = usual_launcher().kind == Launcher::Kind::open_mpi ? "openmpi" : "mpich";
  Launcher launcher{.kind = Launcher::Kind::virtual_cluster,
                    .program = {{own_helper("vcluster"), "--mpi", mpi, "--rate", rate, "--pin"}},
                    .binds = false};
  if (try_out(launcher, {2, 1, 1})) return std::nullopt;
  return launcher;
}

}  // namespace halocline::drivers
