#include "launch/venue.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <halocline/comm/runtime.hpp>

namespace halocline::drivers {

std::vector<Venue> real_venues(const Launcher& launcher, const Allocation& allocation, bool threads) {
  const auto [nodes, cores, sockets, whole_nodes] = allocation;
  std::vector<Venue> venues;
  for (const Layout& layout : {Layout{1, 1, 1}, Layout{1, 1, cores}, Layout{1, sockets, std::max(cores / sockets, 1)},
                               Layout{1, cores, 1}, Layout{nodes, cores, 1}}) {
    const bool possible = (layout.threads == 1 || threads) && (layout.ranks() == 1 || built_with_mpi());
    if (possible && std::ranges::count(venues, layout, &Venue::layout) == 0) venues.push_back({launcher, layout});
  }
  return venues;
}

std::string must_run(const Invocation& invocation, double limit_seconds) {
  Finished finished = run_process(invocation, limit_seconds);
  if (!finished.succeeded) throw Error(fmt::format("'{}' failed:\n{}", invocation.str(), finished.errors));
  return std::move(finished.output);
}

}  // namespace halocline::drivers
