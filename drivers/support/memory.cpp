#include "support/memory.hpp"

#include <filesystem>
#include <fstream>
#include <new>

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <halocline/comm/hardware.hpp>
#include <halocline/mpi_models/detail/text.hpp>

#include "support/options.hpp"
#include "support/report.hpp"

namespace halocline::drivers {
namespace {

/// The first number in one of the kernel's files, which may say "max" or be absent.
double bytes_in_file(const std::filesystem::path& path) {
  double bytes = 0;
  return std::ifstream(path) >> bytes ? bytes : HUGE_VAL;
}

/// Schedulers and containers cap a job by its control group, or by one above that.
double control_group_bytes() {
  double least = HUGE_VAL;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string_view> parts = detail::split(line, ':');
    if (parts.size() != 3 || (!parts[1].empty() && parts[1] != "memory")) continue;
    const bool unified = parts[1].empty();
    std::filesystem::path folder = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (const std::string_view name : detail::split(parts[2], '/')) {
      folder /= name;
      least = std::min(least, bytes_in_file(folder / (unified ? "memory.max" : "memory.limit_in_bytes")));
    }
  }
  return least;
}

/// What `ulimit -v` and `ulimit -d` leave to this process.
double unused_address_bytes() {
  std::array<double, 6> pages{};
  std::ifstream sizes("/proc/self/statm");
  for (double& count : pages) sizes >> count;
  const auto left = [](auto resource, double used_pages) {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(resource, &limit);
    return std::max(static_cast<double>(limit.rlim_cur) - used_pages * static_cast<double>(getpagesize()), 0.0);
  };
  return std::min(left(RLIMIT_AS, pages.front()), left(RLIMIT_DATA, pages.back()));
}

struct OutOfMemory : std::bad_alloc {
  [[nodiscard]] const char* what() const noexcept override {
    return "out of memory: this needs more than the process may have";
  }
};

}  // namespace

void check_memory(const Communicator& world, std::string_view setting,
                  const std::function<double(int rank)>& bytes_of) {
  world.agree([&] {
    const auto check = [&](double needed, double present, const std::string& where) {
      refuse_if(needed > present,
                fmt::format("{} this job needs {} of memory on {} {}; use more nodes or a smaller problem", setting,
                            format_bytes(needed), where, format_bytes(present)));
    };
    const Node& node = world.topology().nodes[world.topology().placement[world.rank()].node];
    double needed = 0;
    for (const Binding& binding : node.ranks) needed += bytes_of(binding.rank);
    if (const std::uint64_t present = local_hardware().memory_bytes; present > 0)
      check(needed, static_cast<double>(present), node.host + ", which has");
    check(needed, control_group_bytes(), node.host + ", where its control group allows");
    check(bytes_of(world.rank()), unused_address_bytes(), fmt::format("rank {}, to which ulimit leaves", world.rank()));
  });
}

void explain_failed_allocations() {
  std::set_new_handler([] { throw OutOfMemory(); });
}

}  // namespace halocline::drivers
