#include "cli/probe_script.hpp"

#include <fmt/format.h>

#include "launch/launcher.hpp"

namespace halocline::drivers {

std::string probe_job_script(int nodes, const std::string& machine_path) {
  constexpr std::string_view script = R"sh(#!/bin/bash
#SBATCH --job-name=halocline-probe
#SBATCH --nodes={nodes}
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=00:05:00
# Add your account and partition above, and here the modules that Halocline was built with.
set -euo pipefail

cores=$(lscpu --parse=socket,core | grep -v '^#' | sort -u | wc -l)
on_cores=(srun --kill-on-bad-exit --hint=nomultithread --distribution=block:block)

OMP_NUM_THREADS=1 "${{on_cores[@]}}" --nodes={nodes} --ntasks-per-node="$cores" --cpus-per-task=1 \
    {probe}
export OMP_PROC_BIND=close OMP_PLACES=cores
OMP_NUM_THREADS=$cores "${{on_cores[@]}}" --nodes=1 --ntasks=1 --cpus-per-task="$cores" \
    {probe} --append --seconds 4
)sh";
  return fmt::format(fmt::runtime(script), fmt::arg("nodes", nodes),
                     fmt::arg("probe", Invocation{{own_program(), "probe", "-o", machine_path}}.str()));
}

}  // namespace halocline::drivers
