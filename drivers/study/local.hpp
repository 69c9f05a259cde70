#pragma once

// Running a study from this process: on this node, in the allocation round it, or on emulated nodes.

#include "launch/launcher.hpp"
#include "study/study.hpp"
#include "workloads/context.hpp"

namespace halocline::drivers::study {

/// By point, for those with runs to do. Throws InputError for a layout that cannot run here.
std::vector<Launcher> find_launchers(const Context& context, const Study& study, const Allocation& here);

/// Does the runs that have no result. The layouts take turns, so that a slow spell of the machine touches each a
/// little.
void run_here(const Context& context, const Study& study, const std::vector<Launcher>& launchers);

}  // namespace halocline::drivers::study
