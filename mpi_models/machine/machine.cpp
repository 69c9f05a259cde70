#include <algorithm>
#include <cmath>

#include <halocline/mpi_models/machine.hpp>

namespace halocline {
namespace {

/// Interpolates `value` at `at` between the two nearest samples, of those to which `position` gives one.
template <class Position, class Value>
double interpolate(std::span<const ComputeSample> samples, double at, Position position, Value value) {
  struct Found {
    const ComputeSample* sample = nullptr;
    double position = 0;
  };
  Found below;
  Found above;
  for (const ComputeSample& sample : samples) {
    const std::optional<double> here = position(sample);
    if (!here) continue;
    if (*here <= at && (below.sample == nullptr || *here > below.position)) below = {&sample, *here};
    if (*here > at && (above.sample == nullptr || *here < above.position)) above = {&sample, *here};
  }
  if (above.sample == nullptr) return value(*below.sample);
  if (below.sample == nullptr) return value(*above.sample);
  return std::lerp(value(*below.sample), value(*above.sample),
                   (at - below.position) / (above.position - below.position));
}

}  // namespace

const Link* Machine::link_for(Mechanism mechanism) const {
  auto found = links.find(mechanism);
  if (found == links.end() && mechanism == Mechanism::shared) found = links.find(Mechanism::cross_socket);
  if (found == links.end() && mechanism == Mechanism::cross_socket) found = links.find(Mechanism::shared);
  return found == links.end() ? nullptr : &found->second;
}

bool Machine::has_network() const {
  return links.contains(Mechanism::network) ||
         std::ranges::any_of(operations, [](const OperationTimes& times) { return times.nodes > 1; });
}

std::span<const ComputeSample> Machine::compute_samples(std::string_view kind) const {
  while (true) {
    if (const auto found = compute.find(kind); found != compute.end()) return found->second;
    const auto slash = kind.rfind('/');
    if (slash == std::string_view::npos) return {};
    kind = kind.substr(0, slash);
  }
}

double seconds_per_unit(std::span<const ComputeSample> samples, int busy_cores, double working_set_bytes) {
  const auto as_busy_as = [&](const ComputeSample& level) {
    const auto position = [&](const ComputeSample& sample) {
      return sample.busy_cores == level.busy_cores ? std::optional(std::log1p(sample.working_set_bytes)) : std::nullopt;
    };
    return interpolate(samples, std::log1p(working_set_bytes), position,
                       [](const ComputeSample& sample) { return sample.seconds_per_unit; });
  };
  return interpolate(samples, busy_cores, [](const ComputeSample& sample) { return sample.busy_cores; }, as_busy_as);
}

}  // namespace halocline
