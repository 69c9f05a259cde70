#include "heat/workload.hpp"
#include "workload.hpp"

namespace halocline::drivers {

std::vector<std::unique_ptr<Workload>> make_workloads() {
  std::vector<std::unique_ptr<Workload>> workloads;
  workloads.push_back(heat::make_workload());
  return workloads;
}

}  // namespace halocline::drivers
