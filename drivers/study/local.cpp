#include <fmt/format.h>

#include <halocline/comm/hardware.hpp>

#include "launch/search.hpp"
#include "study/runner.hpp"

namespace halocline::drivers::study {
namespace {

/// Whether its nodes have to be emulated.
bool needs_virtual_nodes(const Settings& settings, const Layout& layout, const Allocation& here) {
  if (settings.launcher == "virtual") return layout.nodes > 1;
  if (layout.nodes <= here.nodes || !settings.mpirun.empty()) return false;
  refuse_if(here.nodes > 1 || layout.cores() > here.cores,
            "layout {} needs more than the {} node(s) here; give --launcher slurm to write job scripts, or "
            "--launcher virtual to emulate nodes",
            to_string(layout), here.nodes);
  return true;
}

Launcher virtual_launcher(const Context& context, const Settings& settings) {
  const auto cluster = find_virtual_cluster(settings.link_rate);
  refuse_if(!cluster, settings.link_rate.empty()
                          ? "emulated nodes cannot start here, most often because namespaces are forbidden"
                          : fmt::format("emulated nodes cannot start here at the rate '{}'", settings.link_rate));
  context.note("layouts of several nodes run on nodes that are emulated on this host");
  return *cluster;
}

Launcher real_launcher(const Context& context, const Study& study, const Allocation& here) {
  const Settings& settings = study.settings;
  const Launcher named{.binds = here.whole_nodes, .sockets = here.sockets, .cores = here.cores};
  Launcher launcher = adapt(study, settings.mpirun.empty() ? find_launcher("", here) : named);
  refuse_if(!settings.mpirun.empty() && !find_program(launcher.program.arguments[0]), "cannot find the launcher '{}'",
            settings.mpirun);
  if (!launcher.binds && settings.bind != "none") context.warn("the launcher cannot bind ranks to cores here");
  return launcher;
}

}  // namespace

std::vector<Launcher> find_launchers(const Context& context, const Study& study, const Allocation& here) {
  const Settings& settings = study.settings;
  const int places = here.cores * (settings.smt ? local_hardware().threads_per_core : 1);
  std::optional<Launcher> real;
  std::optional<Launcher> emulated;
  std::vector<Launcher> launchers(study.points.size());
  for (std::size_t i = 0; i < launchers.size(); ++i) {
    const Layout& layout = study.points[i].layout;
    if (missing_repeats(study, study.points[i]).empty()) continue;
    if (needs_virtual_nodes(settings, layout, here)) {
      if (!emulated) emulated = virtual_launcher(context, settings);
      launchers[i] = *emulated;
      if (layout.cores() > layout.nodes || settings.bind == "none") std::erase(launchers[i].program.arguments, "--pin");
      continue;
    }
    if (!real) real = real_launcher(context, study, here);
    refuse_if(real->kind == Launcher::Kind::none && layout.ranks() > 1, "layout {} needs MPI, which this build lacks{}",
              to_string(layout), study.runs_workload() ? "" : "; name the program's launcher with --mpirun");
    launchers[i] = *real;
    const bool elsewhere = layout.nodes > here.nodes;  // the user's launcher knows hosts that we do not
    if (layout.cores() / layout.nodes <= places || elsewhere) continue;
    context.warn("layout {} needs more than the {} core(s) here, so its runs will be flagged{}", to_string(layout),
                 here.cores, settings.records ? "; describe can still use its recording" : "");
    launchers[i].binds = false;
  }
  return launchers;
}

void run_here(const Context& context, const Study& study, const std::vector<Launcher>& launchers) {
  for (int repeat = 1; repeat <= study.settings.repeats; ++repeat) {
    for (std::size_t i = 0; i < launchers.size(); ++i) {
      const Point& point = study.points[i];
      if (std::filesystem::exists(study.run_file(point.layout, repeat, "json"))) continue;
      const bool bound = launchers[i].binds && launchers[i].kind != Launcher::Kind::none;
      context.note(perform(study, point, repeat, invocation_for(study, point, launchers[i]), bound));
    }
  }
}

}  // namespace halocline::drivers::study
