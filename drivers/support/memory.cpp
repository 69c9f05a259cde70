#include "support/memory.hpp"

#include <fmt/format.h>

#include <halocline/comm/hardware.hpp>

#include "support/report.hpp"

namespace halocline::drivers {

void check_memory(const Communicator& world, std::string_view setting,
                  const std::function<double(int rank)>& bytes_of) {
  world.agree([&] {
    const Node& node = world.topology().nodes[world.topology().placement[world.rank()].node];
    double needed = 0;
    for (const Binding& binding : node.ranks) needed += bytes_of(binding.rank);
    const auto present = static_cast<double>(local_hardware().memory_bytes);
    if (present == 0 || needed <= present) return;
    throw InputError(
        fmt::format("{} this job needs {} of memory on {}, which has {}; use more nodes or a smaller problem", setting,
                    format_bytes(needed), node.host, format_bytes(present)));
  });
}

}  // namespace halocline::drivers
