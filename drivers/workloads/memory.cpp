#include <fstream>
#include <new>

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <halocline/comm/hardware.hpp>

#include "report/text.hpp"
#include "workloads/context.hpp"
#include "workloads/options.hpp"

namespace halocline::drivers {
namespace {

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

void Context::check_memory(std::string_view setting, const std::function<double(int rank)>& bytes_of) const {
  world->agree([&] {
    const auto check = [&](double needed, double present, const std::string& where) {
      refuse_if(needed > present, "{} this job needs {} of memory on {} {}; use more nodes or a smaller problem",
                setting, format_bytes(needed), where, format_bytes(present));
    };
    const Node& node = world->topology().nodes[world->topology().placement[world->rank()].node];
    double needed = 0;
    for (const Binding& binding : node.ranks) needed += bytes_of(binding.rank);
    if (const std::uint64_t present = local_hardware().memory_bytes; present > 0)
      check(needed, static_cast<double>(present), node.host + ", which has");
    check(needed, local_hardware().allowed_bytes, node.host + ", where its control group allows");
    check(bytes_of(world->rank()), unused_address_bytes(),
          fmt::format("rank {}, to which ulimit leaves", world->rank()));
  });
}

void explain_failed_allocations() {
  std::set_new_handler([] { throw OutOfMemory(); });
}

}  // namespace halocline::drivers
