#pragma once

#include <string>

namespace halocline::drivers {

/// A Slurm job that probes whole nodes, with a rank a core and then with threads, into `machine_path`.
std::string probe_job_script(int nodes, const std::string& machine_path);

}  // namespace halocline::drivers
