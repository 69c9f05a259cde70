#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "workloads/command.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers {

std::unique_ptr<Command> make_topology();
std::unique_ptr<Command> make_probe();
std::unique_ptr<Command> make_fit();
std::unique_ptr<Command> make_show();
std::unique_ptr<Command> make_run(std::unique_ptr<Workload> workload);
std::unique_ptr<Command> make_predict(std::unique_ptr<Workload> workload);
std::unique_ptr<Command> make_advise(std::unique_ptr<Workload> workload);
std::unique_ptr<Command> make_validate();
std::unique_ptr<Command> make_scale(std::unique_ptr<Workload> workload);
std::unique_ptr<Command> make_scale_job();
std::unique_ptr<Command> make_scale_rank();
std::unique_ptr<Command> make_report();
std::unique_ptr<Command> make_tour();
std::unique_ptr<Command> make_record();
std::unique_ptr<Command> make_analyze();
std::unique_ptr<Command> make_describe();
std::unique_ptr<Command> make_export();

inline std::vector<CommandEntry> command_list() {
  std::vector<CommandEntry> list{
      {.name = "tour",
       .summary = "Measure this machine, run each workload on it, and compare with the prediction",
       .make = make_tour,
       .example = "halocline tour -o my-tour"},
      {.name = "topology",
       .summary = "Show where the ranks and their threads run",
       .make = make_topology,
       .example = "mpirun -np 2 halocline topology"},
      {.name = "probe",
       .summary = "Measure the links that the ranks span, and the compute costs",
       .make = make_probe,
       .example = "mpirun -np 2 halocline probe -o machine.json"},
      {.name = "fit",
       .summary = "Fit beta + n tau to ping-pong times that you have",
       .make = make_fit,
       .example = "halocline fit --link network=osu_latency.log --append -o machine.json"},
      {.name = "show", .summary = "Print a machine file", .make = make_show, .example = "halocline show machine.json"},
      {.name = "run",
       .summary = "Run a workload",
       .make_for = make_run,
       .runs_it = true,
       .workload_example = "mpirun -np 2 halocline run {}"},
      {.name = "predict",
       .summary = "Say how long a workload would take, without running it",
       .make_for = make_predict,
       .workload_example = "halocline predict {} --machine machine.json --layout 2x1x1"},
      {.name = "advise",
       .summary = "Rank the nodes x ranks x threads in which a workload could run",
       .make_for = make_advise,
       .workload_example = "halocline advise {} --machine machine.json --cores 2"},
      {.name = "validate",
       .summary = "Run a set of cases here, and show how far the predictions hold",
       .make = make_validate,
       .example = "halocline validate --machine machine.json --workloads matvec"},
      {.name = "scale",
       .summary = "Study how a workload, or your own program, scales",
       .make = [] { return make_scale(nullptr); },
       .make_for = make_scale,
       .launches_it = true,
       .example =
           "halocline scale --weak --layouts 1x4x1,2x4x1 --size 1000 --launcher slurm -o jobs -- ./solver {size}",
       .workload_example = "halocline scale {} --strong --layouts 1x1x1,1x2x1 -o study"},
      {.name = "scale-job", .summary = "Do a study's runs of one layout", .make = make_scale_job, .hidden = true},
      {.name = "scale-rank",
       .summary = "Say where this rank is, and run a program",
       .make = make_scale_rank,
       .hidden = true},
      {.name = "report",
       .summary = "Make one HTML page of machine files, results, studies, advice and traces",
       .make = make_report,
       .example = "halocline report machine.json study run.trace -o report.html"},
      {.name = "record",
       .summary = "Trace an unmodified MPI or Kokkos program",
       .make = make_record,
       .example = "mpirun -np 4 halocline record -o run.trace -- ./solver input.txt"},
      {.name = "analyze",
       .summary = "Say where a traced run's time went",
       .make = make_analyze,
       .example = "halocline analyze run.trace"},
      {.name = "describe",
       .summary = "Make an app file of small recordings, to predict any number of ranks",
       .make = make_describe,
       .example = "halocline describe run.trace --strong -o solver.toml"},
      {.name = "export",
       .summary = "Write a trace for Perfetto, or as OTF2",
       .make = make_export,
       .example = "halocline export run.trace --perfetto run.json"},
  };
  for (const auto& workload : make_workloads_that_are<Commanding>())
    std::ranges::copy(workload->as<Commanding>()->commands(), std::back_inserter(list));
  return list;
}

}  // namespace halocline::drivers
