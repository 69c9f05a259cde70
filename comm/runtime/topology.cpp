#include <algorithm>
#include <array>
#include <fstream>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <halocline/base/text.hpp>
#include <halocline/comm/hardware.hpp>

#include "detail/communicator_state.hpp"
#include "event_log/detail/log.hpp"

namespace halocline::detail {
namespace {

/// What a rank tells the others.
struct Report {
  std::string host;
  std::string boot;  // tells apart machines of one name
  int memory_leader = 0;
  int memory_ranks = 0;
  int emulated_node = 0;
  bool synthetic = false;
  int cores = 0;
  int sockets = 0;
  int numa_regions = 1;
  Binding binding;
};

std::string encode(const Report& report) {
  const std::array numbers{report.memory_leader, report.memory_ranks, report.emulated_node,   report.synthetic ? 1 : 0,
                           report.cores,         report.sockets,      report.binding.threads, report.numa_regions};
  return fmt::format("{}\n{}\n{}\n{}\n{}", report.host, report.boot, fmt::join(numbers, " "),
                     fmt::join(report.binding.cores, " "), fmt::join(report.binding.sockets, " "));
}

Report decode(std::string_view text, int rank) {
  const auto lines = split_at(text, '\n');
  const auto numbers_on = [&](std::size_t line) {
    std::vector<int> numbers;
    for (const std::string_view word : words_of(lines.at(line))) numbers.push_back(std::stoi(std::string(word)));
    return numbers;
  };
  const std::vector<int> n = numbers_on(2);
  return {.host = std::string(lines[0]),
          .boot = std::string(lines[1]),
          .memory_leader = n[0],
          .memory_ranks = n[1],
          .emulated_node = n[2],
          .synthetic = n[3] != 0,
          .cores = n[4],
          .sockets = n[5],
          .numa_regions = n[7],
          .binding = {.rank = rank, .threads = n[6], .cores = numbers_on(3), .sockets = numbers_on(4)}};
}

Report own_report(const CommunicatorState& state) {
  const Hardware hardware = local_hardware();
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  std::array<std::int64_t, 1> leader{state.all.rank()};
  state.node.all_reduce(leader, Reduction::min);
  Report report{
      .host = host.data(),
      .memory_leader = static_cast<int>(leader[0]),
      .memory_ranks = state.node.size(),
      .emulated_node = state.emulated_node,
      .synthetic = hardware.synthetic,
      .cores = hardware.cores,
      .sockets = hardware.sockets,
      .numa_regions = hardware.numa_regions,
      .binding = {.threads = state.threads, .cores = hardware.bound_cores, .sockets = hardware.bound_sockets}};
  std::getline(std::ifstream("/proc/sys/kernel/random/boot_id"), report.boot);
  return report;
}

/// MPI may put each rank of a host in a group of its own. That is still one node, only without shared memory.
std::string node_key(const Report& report) {
  if (report.memory_ranks > 1) return std::to_string(report.memory_leader);
  return fmt::format("{} {} {}", report.host, report.boot, report.emulated_node);
}

std::string describe_emulation(const std::vector<Report>& reports) {
  std::vector<std::string> parts;
  if (const std::string nodes = tracing::pretend_nodes(); !nodes.empty()) parts.push_back(nodes);
  if (reports.front().emulated_node != reports.back().emulated_node)
    parts.emplace_back("ranks split into pretend nodes");
  if (reports.front().synthetic) parts.emplace_back("synthetic sockets and cores");
  return joined(parts, "; ");
}

}  // namespace

bool is_crowded(const Communicator& communicator) {
  const Topology& topology = communicator.topology();
  const Node& own = topology.nodes[topology.placement[communicator.rank()].node];
  // Emulated nodes each believe that they have the host's cores to themselves.
  if (!topology.emulated.empty() && communicator.size() > own.cores) return true;
  return std::ranges::any_of(check_bindings({own}), &BindingWarning::oversubscribed);
}

Communicator survey(mpi::Comm all, int threads, int emulated_node) {
  mpi::Comm node = all.split_shared().split(emulated_node);
  CommunicatorState state{
      .all = std::move(all), .node = std::move(node), .threads = threads, .emulated_node = emulated_node};

  std::vector<Report> reports;
  for (const std::string& text : state.all.all_gather(encode(own_report(state)))) {
    reports.push_back(decode(text, static_cast<int>(reports.size())));
  }

  Topology& topology = state.topology;
  std::map<std::string, int> node_numbers;
  int next_node_rank = 0;
  for (const Report& report : reports) {
    const auto [entry, fresh] = node_numbers.try_emplace(node_key(report), static_cast<int>(node_numbers.size()));
    if (fresh)
      topology.nodes.push_back(
          {.host = report.host, .cores = report.cores, .sockets = report.sockets, .numa_regions = report.numa_regions});
    const Binding& binding = report.binding;
    topology.nodes[entry->second].ranks.push_back(binding);
    topology.placement.push_back({.node = entry->second,
                                  .socket = binding.sockets.size() == 1 ? binding.sockets[0] : Seat::no_socket,
                                  .threads = binding.threads});
    const bool with_us = report.memory_leader == reports[state.all.rank()].memory_leader;
    state.node_ranks.push_back(with_us ? next_node_rank++ : CommunicatorState::elsewhere);
  }
  topology.emulated = describe_emulation(reports);
  return Communicator(std::make_shared<const CommunicatorState>(std::move(state)));
}

}  // namespace halocline::detail
