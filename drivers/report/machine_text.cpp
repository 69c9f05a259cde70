#include "report/machine_text.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <halocline/mpi_models/cluster.hpp>
#include <halocline/mpi_models/machine_file.hpp>

namespace halocline::drivers {
namespace {

void add_segments(const std::string& name, const Curve& curve, TextTable& table) {
  for (std::size_t i = 0; i < curve.segments.size(); ++i) {
    const Segment& segment = curve.segments[i];
    const auto inside = samples_in(curve, i);
    std::string last = inside.empty() ? "" : std::to_string(inside.back().bytes);
    if (i + 1 < curve.segments.size()) last = std::to_string(curve.segments[i + 1].from_bytes - 1);
    table.add({i == 0 ? name : "", std::to_string(segment.from_bytes), last, fmt::format("{:.4f}", segment.beta * 1e6),
               fmt::format("{:.5f}", segment.tau * 1e9), format_bandwidth(1 / segment.tau),
               inside.empty() ? "" : std::to_string(inside.size()),
               inside.empty() ? "" : format_percentage(mean_error(curve, inside))});
  }
  if (curve.samples.empty()) return;
  table.add({"", "", "all", "", "", "", std::to_string(curve.samples.size()),
             format_percentage(mean_error(curve, curve.samples))});
}

std::string link_table(const Machine& machine) {
  if (machine.links.empty()) return "No links.\n";
  TextTable table("lrrrrrrr");
  table.add({"link", "from bytes", "to bytes", "beta (us)", "tau (ns/B)", "1/tau", "sizes", "mean error"});
  for (const auto& [mechanism, link] : machine.links) add_segments(label_of(mechanism, link), link.one_way, table);
  return table.str();
}

/// What a ping-pong does not show.
std::string protocol_table(const Machine& machine) {
  constexpr std::int64_t long_bytes = 1 << 20;
  TextTable table("lrrrrr");
  table.add({"link", "noise", "eager up to", "unattended overlap", "allreduce of 8 B", "a node's link at 1 MiB"});
  bool any = false;
  for (const auto& [mechanism, link] : machine.links) {
    if (!link.eager_bytes && !link.unattended_overlap && !link.all_reduce && !link.node_link) continue;
    any = true;
    table.add({label_of(mechanism, link), link.one_way.noise > 0 ? format_percentage(link.one_way.noise) : "-",
               link.eager_bytes ? fmt::format("{} B", *link.eager_bytes) : "-",
               link.unattended_overlap ? format_percentage(*link.unattended_overlap) : "-",
               link.all_reduce ? format_seconds(link.all_reduce->seconds(8)) : "-",
               link.node_link ? format_bandwidth(long_bytes / link.node_link->seconds(long_bytes)) : "-"});
  }
  return any ? '\n' + table.str() : "";
}

/// The span of each kind's costs, with one core busy and with the most.
std::string compute_table(const Machine& machine) {
  if (machine.compute.empty()) return "";
  TextTable table("lrrr");
  table.add({"compute, a unit", "busy cores", "smallest working set", "largest"});
  std::vector<std::string> kinds;
  for (const auto& entry : machine.compute) kinds.push_back(entry.first);
  std::ranges::sort(kinds, {}, [](const std::string& kind) {
    return std::tuple(kind.substr(0, kind.rfind('/')), kind.size(), kind);
  });
  for (std::string& kind : kinds) {
    const auto& samples = machine.compute.at(kind);
    const auto [fewest, most] = std::ranges::minmax(samples, {}, &ComputeSample::busy_cores);
    for (const int busy : std::set{fewest.busy_cores, most.busy_cores}) {
      table.add({std::exchange(kind, ""), std::to_string(busy), format_seconds(seconds_per_unit(samples, busy, 0)),
                 format_seconds(seconds_per_unit(samples, busy, 1e18))});
    }
  }
  return '\n' + table.str();
}

std::string operations_table(const Machine& machine) {
  if (machine.operations.empty()) return "";
  TextTable table("llrrr");
  table.add({"operation", "nodes x ranks", "sizes", "shortest", "longest"});
  for (const auto& [operation, nodes, ranks_per_node, samples, noise] : machine.operations) {
    const auto cell = [](const Sample& sample) {
      return fmt::format("{} for {}", format_seconds(sample.seconds), format_bytes(static_cast<double>(sample.bytes)));
    };
    table.add({operation, fmt::format("{}x{}", nodes, ranks_per_node), std::to_string(samples.size()),
               cell(samples[samples.size() > 1 && samples[0].bytes == 0 ? 1 : 0]), cell(samples.back())});
  }
  return '\n' + table.str();
}

/// What predictions take in place of the figures that the file lacks.
std::vector<std::string> stand_ins(const Machine& machine) {
  const Cluster cluster(machine);
  std::vector<std::string> items;
  const auto add = [&](Source source, const std::string& text) {
    if (source != Source::given) items.push_back(fmt::format("{} ({})", text, name_of(source)));
  };
  if (machine.cores_per_node > 0) {
    const auto [seconds_per_byte, source] = cluster.memory_seconds_per_byte();
    add(source, fmt::format("a node's memory moves {}", format_bandwidth(1 / seconds_per_byte)));
  }
  if (!machine.has_network()) return items;
  add(cluster.source_of(Mechanism::network),
      fmt::format("a short message between nodes takes {}",
                  format_seconds(cluster.link(Mechanism::network)->one_way.seconds(8))));
  add(cluster.node_link().source,
      fmt::format("a node's link carries {}", format_bandwidth(1 / cluster.node_link().value.segments.back().tau)));
  const auto [switches, source] = cluster.switches();
  add(source, fmt::format("a switch has {:.0f} nodes and a taper of {:.2g}", switches.nodes, switches.taper));
  return items;
}

std::vector<std::string> emulations(const Machine& machine) {
  std::vector<std::string> items;
  for (const auto& [mechanism, link] : machine.links) {
    if (!link.emulated.empty()) items.push_back(fmt::format("{}: {}", name_of(mechanism), link.emulated));
  }
  return items;
}

}  // namespace

Report describe_machine(const Machine& machine) {
  TextTable about("ll");
  if (!machine.name.empty()) about.add({"machine", machine.name});
  if (machine.cores_per_node > 0)
    about.add({"node", fmt::format("{} core(s) in {} socket(s)", machine.cores_per_node, machine.sockets_per_node)});
  if (machine.memory_bytes_per_node > 0) about.add({"memory", format_bytes(machine.memory_bytes_per_node) + " a node"});
  if (machine.numa_regions_per_node > 1) about.add({"NUMA regions", std::to_string(machine.numa_regions_per_node)});
  if (machine.gpus_per_node > 0) about.add({"GPUs", std::to_string(machine.gpus_per_node) + " a node"});
  if (machine.memory_bandwidth_per_node > 0)
    about.add({"memory bandwidth", format_bandwidth(machine.memory_bandwidth_per_node) + " a node"});
  if (machine.cache_bytes_per_node > 0)
    about.add({"last cache", format_bytes(machine.cache_bytes_per_node) + " a node"});
  for (const auto& [key, value] : machine.notes) add_members({{key, Json::parse(value)}}, about);
  std::string text = about.str();
  if (!text.empty()) text += '\n';
  text += link_table(machine) + protocol_table(machine) + operations_table(machine) + compute_table(machine) +
          bullet_list("In place of what the file lacks:", stand_ins(machine)) +
          bullet_list("Emulated:", emulations(machine));
  return {.json = Json::parse(format_machine(machine)), .text = text};
}

std::string link_overview(const Machine& machine) {
  if (machine.links.empty()) return "No links were measured: that takes two cores.\n";
  TextTable table("lrrrrrr");
  table.add({"link, one way", "8 B", "1 KiB", "64 KiB", "1 MiB", "rate at 16 MiB", "fit error"});
  for (const auto& [mechanism, link] : machine.links) {
    const Curve& curve = link.one_way;
    std::vector row{label_of(mechanism, link)};
    for (const int bytes : {8, 1 << 10, 64 << 10, 1 << 20}) row.push_back(format_seconds(curve.seconds(bytes)));
    row.push_back(format_bandwidth((16 << 20) / curve.seconds(16 << 20)));
    row.push_back(format_percentage(mean_error(curve, curve.samples)));
    table.add(row);
  }
  return table.str() + bullet_list("Emulated:", emulations(machine));
}

std::string label_of(Mechanism mechanism, const Link& link) {
  return fmt::format("{}{}", name_of(mechanism), link.emulated.empty() ? "" : " (emulated)");
}

}  // namespace halocline::drivers
