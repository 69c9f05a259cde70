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

/// What went wrong, if anything. Another MPI's launcher starts many jobs of one rank each, and reports success.
/// Without `with_mpi`, it only has to start processes.
std::optional<std::string> try_out(const Launcher& launcher, const Layout& layout, bool with_mpi = true) {
  const Invocation trial =
      launcher.command(layout).with(with_mpi ? Words{"topology", "--json"} : Words{"scale-rank", "--", "true"});
  const Finished finished = run_process(trial, trial_seconds);
  if (!finished.succeeded) return fmt::format("'{}' failed:\n{}", trial.str(), finished.errors);
  if (!with_mpi) return std::nullopt;
  // A site's greetings may come before it.
  const Json nodes =
      Json::parse(finished.output.substr(std::min(finished.output.find('{'), finished.output.size())), nullptr, false);
  if (nodes.is_object() && std::ssize(nodes.at("nodes")) == layout.nodes &&
      std::ssize(nodes.at("nodes")[0].at("ranks")) == layout.ranks_per_node) {
    return std::nullopt;
  }
  return fmt::format("'{}' did not start one job of {} ranks; is it the launcher of {}?", trial.str(), layout.ranks(),
                     mpi_library_name());
}

/// Open MPI may count a rank's threads against the job's tasks. Only then is it told to go beyond them.
std::optional<std::string> try_out_in_job(Launcher& launcher, const Layout& layout, bool with_mpi) {
  launcher.oversubscribes = false;
  auto trouble = try_out(launcher, layout, with_mpi);
  if (!trouble || launcher.kind != Launcher::Kind::open_mpi) return trouble;
  launcher.oversubscribes = true;
  return try_out(launcher, layout, with_mpi) ? trouble : std::nullopt;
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

/// MPICH and its descendants share version 12 of the library, and Open MPI's launcher is of no use to them.
bool may_start(Launcher::Kind kind, const fs::path& mpi_library) {
  if (mpi_library.empty() || kind == Launcher::Kind::slurm) return true;
  const bool like_mpich = mpi_library.filename().string().find(".so.12") != std::string::npos;
  return like_mpich != (kind == Launcher::Kind::open_mpi);
}

/// In the order to try them. With `other_mpi` no trial shows that srun would work, so it comes last.
Words job_launchers(bool other_mpi, bool surely_our_mpi) {
  Words lines{"mpiexec", "mpirun"};  // Intel's mpirun dies of the signals that it should pass on
  if (surely_our_mpi) lines.emplace_back(HALOCLINE_MPIEXEC);
  if (!environment_variable("SLURM_JOB_ID").empty())
    lines.insert(other_mpi ? lines.end() : lines.begin(), {"srun", "srun --mpi=pmix", "srun --mpi=pmi2"});
  return lines;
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
  // A trial runs this program. So it speaks for another only if that has our MPI, as it is taken to if it does not
  // tell.
  const fs::path theirs = program.empty() ? "" : mpi_library_of(program);
  const bool other_mpi = !built_with_mpi() || (!theirs.empty() && theirs != mpi_library_of(own_program()));
  const Words lines = job_launchers(other_mpi, program.empty() || (!other_mpi && !theirs.empty()));

  const Layout trial{std::min(layout.nodes, 2), layout.ranks_per_node, layout.threads};
  std::string troubles;
  for (const bool binds : {true, false}) {
    for (const std::string& line : lines) {
      if ((binds && !like.binds) || !find_program(std::string(words_of(line)[0]))) continue;
      Launcher launcher = named_launcher(line, like);
      launcher.binds = binds;
      if (other_mpi && !may_start(launcher.kind, theirs)) continue;
      const bool with_mpi =
          !other_mpi && (program.empty() || !theirs.empty() || launcher.kind == Launcher::Kind::slurm);
      const auto trouble = try_out_in_job(launcher, trial, with_mpi);
      if (!trouble) return launcher;
      if (!binds) troubles += '\n' + *trouble;
    }
  }
  throw Error("no launcher works in this job; load its MPI with --module, or name one with --mpirun" + troubles);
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
