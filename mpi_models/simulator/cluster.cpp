#include <algorithm>
#include <array>
#include <cmath>

#include <halocline/mpi_models/cluster.hpp>

#include "detail/inference.hpp"

namespace halocline {
namespace {

Curve line(double beta, double tau) { return {.segments = {{0, beta, tau}}}; }

}  // namespace

std::string_view name_of(Source source) {
  constexpr std::array names{"given", "inferred", "typical"};
  return names[static_cast<std::size_t>(source)];
}

Cluster::Cluster(const Machine& machine, int busy_cores)
    : machine_(machine),
      cores_(std::max(machine.cores_per_node, busy_cores)),
      regions_(std::max(machine.numa_regions_per_node, machine.sockets_per_node)),
      typical_shared_{.one_way = line(typical().shared_seconds, 2 * typical().core_seconds_per_byte)},
      memory_{typical().core_seconds_per_byte / std::pow(cores_, typical().memory_growth), Source::typical} {
  if (machine.memory_bandwidth_per_node > 0) memory_ = {1 / machine.memory_bandwidth_per_node};
  if (!machine.has_network()) return;

  const detail::NetworkBounds bounds = detail::network_bounds(machine.operations);
  if (!machine.links.contains(Mechanism::network)) {
    const auto latency = bounds.latency.estimate(typical().network_seconds);
    const auto tau = bounds.tau.estimate(typical().network_seconds_per_byte);
    const double least_latency = 2 * link(Mechanism::shared)->one_way.seconds(0);
    stand_in_network_ = {{.one_way = line(std::max(latency.value, least_latency), tau.value)},
                         std::max(latency.source, tau.source)};
  }
  const Link& network = *link(Mechanism::network);
  if (network.node_link) {
    node_link_ = {*network.node_link};
  } else {
    const double of_pair = network.one_way.segments.back().tau;
    const auto [tau, source] = bounds.shared_tau.estimate(typical().link_load * of_pair);
    node_link_ = {line(bounds.gap.estimate(typical().gap_seconds).value, std::min(tau, of_pair)), source};
  }

  const Switches usual{
      machine.nodes_per_switch > 0 ? machine.nodes_per_switch : std::max(typical().nodes_per_switch, 1.0),
      machine.switch_taper > 0 ? machine.switch_taper : typical().switch_taper};
  if (machine.switch_taper > 0) {
    switches_ = {usual};
  } else if (const auto learnt = detail::learn_switches(machine.operations, usual, machine.nodes_per_switch > 0)) {
    switches_ = {*learnt, Source::inferred};
  } else {
    switches_ = {usual, Source::typical};
  }
}

const Link* Cluster::link(Mechanism mechanism) const {
  if (const Link* const given = machine_.link_for(mechanism)) return given;
  if (mechanism == Mechanism::shared || mechanism == Mechanism::cross_socket) return &typical_shared_;
  return mechanism == Mechanism::network && stand_in_network_ ? &stand_in_network_->value : nullptr;
}

Source Cluster::source_of(Mechanism mechanism) const {
  if (machine_.link_for(mechanism) != nullptr) return Source::given;
  return mechanism == Mechanism::network && stand_in_network_ ? stand_in_network_->source : Source::typical;
}

double Cluster::Switches::slowdown(double leaving) const { return std::max(taper * leaving, 1.0); }

double Cluster::Switches::slowdown_among(int all_nodes) const {
  return all_nodes > 1 ? slowdown((all_nodes - nodes) / (all_nodes - 1)) : 1;
}

double Cluster::missed_share(double working_set_bytes, int busy_cores) const {
  const double cache_bytes =
      machine_.cache_bytes_per_node > 0 ? machine_.cache_bytes_per_node : typical().cache_bytes_per_core * cores_;
  const double wanted = working_set_bytes * busy_cores;
  return wanted > 0 ? wanted * wanted / (wanted * wanted + cache_bytes * cache_bytes) : 0;
}

int Cluster::regions_spanned(int threads) const {
  if (machine_.cores_per_node == 0) return 1;
  const int cores_each = std::max(machine_.cores_per_node / regions_, 1);
  return std::min((threads + cores_each - 1) / cores_each, regions_);
}

double Cluster::hops_to_memory(int threads) const {
  const double regions = regions_spanned(threads);
  const double sockets = std::ceil(regions * machine_.sockets_per_node / regions_);
  return (1 - 1 / regions) + (1 - 1 / sockets);
}

}  // namespace halocline
