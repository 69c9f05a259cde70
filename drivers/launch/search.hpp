#pragma once

// Finding a launcher that works, by trying them.

#include "launch/launcher.hpp"

namespace halocline::drivers {

/// The first of `wanted`, or else of the usual launchers, that really starts the ranks asked for. Throws Error.
/// A build without MPI needs none.
Launcher find_launcher(const std::string& wanted, const Allocation& allocation);

/// The same inside a scheduler's job, after its modules are loaded: srun if it works, or else the launcher on PATH. It
/// binds as `like` does. `program` is the user's, or empty for this one.
Launcher find_job_launcher(const Launcher& like, const Layout& layout, const std::string& program);

/// A launcher for nodes made of namespaces, with links limited to `rate` if that is not empty; nothing where it cannot
/// run.
std::optional<Launcher> find_virtual_cluster(const std::string& rate);

}  // namespace halocline::drivers
