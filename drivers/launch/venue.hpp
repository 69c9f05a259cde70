#pragma once

#include <string>
#include <vector>

#include "launch/launcher.hpp"

namespace halocline::drivers {

/// A layout, and how to start it.
struct Venue {
  Launcher launcher;
  Layout layout;

  [[nodiscard]] bool emulated() const { return launcher.kind == Launcher::Kind::virtual_cluster; }
  [[nodiscard]] Invocation command(const std::vector<std::string>& arguments) const {
    return launcher.command(layout).with(arguments);
  }
};

/// One core; then all cores as `threads` if there are any, as a rank a socket and as ranks; then all nodes.
std::vector<Venue> real_venues(const Launcher& launcher, const Allocation& allocation, bool threads);

/// Its output. Throws Error if it fails or takes too long.
std::string must_run(const Invocation& invocation, double limit_seconds);

}  // namespace halocline::drivers
