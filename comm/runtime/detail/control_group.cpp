#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include <halocline/base/text.hpp>

#include "hardware_map.hpp"

namespace halocline::detail {
namespace {

/// The positive numbers that one of the kernel's files begins with. It may say "max" or -1, or be absent.
std::vector<double> limits_in(const std::filesystem::path& path) {
  std::vector<double> numbers;
  std::ifstream file(path);
  for (double number = 0; file >> number && number > 0;) numbers.push_back(number);
  return numbers;
}

/// A group has the files of either version of the interface.
void tighten(ControlGroupLimits& limits, const std::filesystem::path& group) {
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    for (const double bytes : limits_in(group / name)) limits.memory_bytes = std::min(limits.memory_bytes, bytes);
  }
  std::vector<double> quota_and_period;
  for (const char* name : {"cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"})
    std::ranges::copy(limits_in(group / name), std::back_inserter(quota_and_period));
  if (quota_and_period.size() == 2) limits.cores = std::min(limits.cores, quota_and_period[0] / quota_and_period[1]);
}

}  // namespace

ControlGroupLimits control_group_limits(const std::filesystem::path& root) {
  ControlGroupLimits limits;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {  // NUMBER:CONTROLLERS:PATH
    const std::vector<std::string_view> parts = split_at(line, ':');
    if (parts.size() < 3) continue;
    std::filesystem::path group = root / "sys/fs/cgroup" / parts[1];
    for (const std::string_view name : split_at(line.data() + parts[0].size() + parts[1].size() + 2, '/'))
      tighten(limits, group /= name);
  }
  return limits;
}

}  // namespace halocline::detail
