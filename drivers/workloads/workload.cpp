#include "workloads/workload.hpp"

#include <algorithm>

namespace halocline::drivers {

std::unique_ptr<Workload> make_workload(const std::string& name, const Arguments& options) {
  auto all = make_workloads();
  const auto found = std::ranges::find(all, name, &Workload::name);
  refuse_if(found == all.end(), "this build has no workload '{}'", name);
  parse_options([&](Options& parser) { (*found)->add_options(parser); }, options);
  return std::move(*found);
}

void add_machine_option(Options& options, std::string& path) {
  options.text(required("--machine", "FILE", "The machine file"), path);
}

void add_prediction_options(Options& options, PredictionOptions& chosen) {
  options.non_negative({"--work-seconds", "S", "The whole computation on one core, in place of measured compute costs"},
                       chosen.work_seconds);
  options.flag("--homogeneous", chosen.homogeneous, "Price every link as network");
}

}  // namespace halocline::drivers
