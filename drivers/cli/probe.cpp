#include <cmath>
#include <cstdlib>
#include <ctime>
#include <utility>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <halocline/comm/hardware.hpp>
#include <halocline/comm/link_probe.hpp>
#include <halocline/comm/operation_probe.hpp>
#include <halocline/comm/runtime.hpp>
#include <halocline/mpi_models/schedule.hpp>

#include "cli/commands.hpp"
#include "cli/compute_probe.hpp"
#include "cli/machine_output.hpp"
#include "cli/probe_script.hpp"
#include "report/machine_text.hpp"

namespace halocline::drivers {
namespace {

constexpr double default_seconds = 18;

std::string time_now() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

/// Makes Open MPI and UCX send every message over TCP, so that `loopback` cannot hold shared memory's times.
void force_tcp() {
  setenv("OMPI_MCA_pml", "ob1", 1);
  setenv("OMPI_MCA_btl", "self,tcp", 1);
  setenv("UCX_TLS", "tcp,self", 1);
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"}) {
    const char* const on_node = std::getenv(name);
    if (on_node == nullptr || std::to_string(launched_ranks()) != on_node) continue;
    setenv("OMPI_MCA_btl_tcp_if_include", "lo", 0);
    setenv("UCX_NET_DEVICES", "lo", 0);
  }
}

/// Inside a socket, even pretend nodes have real links.
std::string emulation_of(Mechanism mechanism, const Topology& topology) {
  return mechanism == Mechanism::network || mechanism == Mechanism::cross_socket ? topology.emulated : "";
}

class ProbeCommand final : public Command {
 public:
  void add_options(Options& options) override {
    output_.add_options(options, true);
    options.flag("--loopback", loopback_, "Measure only the link between two ranks of a node through TCP");
    options.non_negative({"--seconds", "S", fmt::format("About how long to take (default {})", default_seconds)},
                         seconds_);
    options.integer({"--job-script", "NODES", "Measure nothing, and print a Slurm job that probes so many whole nodes"},
                    script_nodes_, 1, 1 << 20);
  }

  [[nodiscard]] Files files() const override { return parallel() ? Files{.outputs = {output_.output()}} : Files{}; }

  [[nodiscard]] bool parallel() const override { return script_nodes_ == 0; }

  void prepare() override {
    if (loopback_) force_tcp();
  }

  Report execute(const Context& context) override {
    if (!parallel()) {
      const std::string path = output_.output().path;
      const std::string script =
          probe_job_script(static_cast<int>(script_nodes_), path.empty() ? "machine.json" : path);
      return {.json = {{"script", script}}, .text = script};
    }
    Machine machine = output_.open(context);
    const Placement& placement = context.world->topology().placement;
    Spanned spanned;
    for (const Mechanism mechanism : all_mechanisms) {
      const auto pair = find_pair(placement, mechanism);
      if (pair && (mechanism == Mechanism::loopback) == loopback_) spanned.emplace_back(mechanism, *pair);
    }
    if (spanned.empty() && loopback_) throw InputError("--loopback needs two ranks on one node, as in 'mpirun -np 2'");
    if (spanned.empty() && machine.links.empty())
      context.warn("one rank spans no link; launch two or more to measure them");
    for (const auto& entry : spanned) {
      const auto old = machine.links.find(entry.first);
      const bool network = entry.first == Mechanism::network;
      const bool was_real =
          old == machine.links.end() ? network && machine.has_network() : old->second.emulated.empty();
      const bool is_real = emulation_of(entry.first, context.world->topology()).empty();
      if (network && is_real) drop_emulated_network(machine);
      if (!was_real || is_real) continue;
      reject("this probe would replace the file's real '{}' link with an emulated one; append to a copy without it",
             name_of(entry.first));
    }
    output_.check_renewed_by(outline(context, spanned));
    context.warn_if_oversubscribed();

    // A link takes a tenth of the time, and a little for its first round; computation takes half, and all ranks'
    // operations a third.
    const double seconds = seconds_.value_or(default_seconds);
    for (const auto& [mechanism, pair] : spanned) measure(context, mechanism, pair, seconds / 10, machine);
    if (!loopback_) measure_operations(context, seconds / 3, machine);
    if (!loopback_) probe_compute(context, seconds / 2, machine);
    describe_node(context.world->topology(), machine);
    if (!machine.has_network())
      context.note(
          "for the network, probe a job of several nodes; 'halocline probe --job-script 4 -o FILE' prints one");
    return output_.close(context, machine);
  }

 private:
  using Spanned = std::vector<std::pair<Mechanism, std::pair<int, int>>>;

  /// As much of the earlier file as this probe will measure again.
  [[nodiscard]] Machine outline(const Context& context, const Spanned& spanned) const {
    const Topology& topology = context.world->topology();
    const Machine& earlier = output_.earlier();
    Machine machine{.cores_per_node = topology.nodes[0].cores,
                    .sockets_per_node = topology.nodes[0].sockets,
                    .memory_bytes_per_node = earlier.memory_bytes_per_node,
                    .memory_bandwidth_per_node = earlier.memory_bandwidth_per_node,
                    .cache_bytes_per_node = earlier.cache_bytes_per_node,
                    .numa_regions_per_node = earlier.numa_regions_per_node,
                    .gpus_per_node = earlier.gpus_per_node};
    for (const auto& [mechanism, pair] : spanned) {
      if (!earlier.links.contains(mechanism)) continue;
      Link& link = machine.links[mechanism] = earlier.links.at(mechanism);
      link.emulated = emulation_of(mechanism, topology);
      if (mechanism == Mechanism::network && pairs_between_nodes(topology) < 2) link.node_link.reset();
    }
    const std::vector<int> counts = probed_node_counts(topology.placement);
    std::ranges::copy_if(earlier.operations, std::back_inserter(machine.operations), [&](const OperationTimes& times) {
      return !loopback_ && find_operation(times.operation) && std::ranges::count(counts, times.nodes) > 0 &&
             std::cmp_equal(times.ranks_per_node, topology.nodes[0].ranks.size());
    });
    for (const auto& [kind, samples] : earlier.compute) {
      std::ranges::copy_if(samples, std::back_inserter(machine.compute[kind]), [&](const ComputeSample& sample) {
        return !loopback_ && is_probed(context, kind, sample.busy_cores);
      });
    }
    return machine;
  }

  static int pairs_between_nodes(const Topology& topology) {
    return static_cast<int>(std::min(topology.nodes[0].ranks.size(), topology.nodes[1].ranks.size()));
  }

  static void measure(const Context& context, Mechanism mechanism, std::pair<int, int> pair, double seconds,
                      Machine& machine) {
    const Topology& topology = context.world->topology();
    const auto describe = [&](int rank) {
      return fmt::format("rank {} on {}", rank, topology.nodes[topology.placement[rank].node].host);
    };
    const std::string between = fmt::format("{} and {}", describe(pair.first), describe(pair.second));
    context.note("measuring {} between {}", name_of(mechanism), between);

    const Transport transport = mechanism == Mechanism::window ? Transport::window : Transport::message;
    const auto samples = probe_link(*context.world, pair, transport, seconds);
    if (!samples) return context.warn("these ranks have no shared window, so that link is left out");
    const auto protocol = transport == Transport::message
                              ? std::optional(probe_protocol(*context.world, pair, seconds / 4))
                              : std::nullopt;
    // One pair may not fill a node's link, so only several tell its limit.
    const bool network = mechanism == Mechanism::network;
    const int pairs = network ? pairs_between_nodes(topology) : 0;
    const auto stream = pairs > 0 ? probe_streams(*context.world, 1, seconds / 4) : std::vector<Sample>();
    const auto node_link = pairs > 1 ? probe_streams(*context.world, pairs, seconds / 4) : std::vector<Sample>();
    if (!context.speaks()) return;
    Link& link = machine.links[mechanism] = {
        .one_way = fit_curve(samples->ping_pong),
        .exchange = fit_curve(samples->exchange),
        .overhead = samples->overhead.empty() ? std::nullopt : std::optional(fit_curve(samples->overhead)),
        .emulated = emulation_of(mechanism, topology),
        .notes = {{"source", to_text(fmt::format("probe of {}, with {}", between, mpi_library_name()))},
                  {"measured", to_text(time_now())}}};
    if (!stream.empty()) link.stream = fit_curve(stream);
    if (!node_link.empty()) link.node_link = fit_curve(node_link);
    if (!protocol) return;
    link.eager_bytes = protocol->eager_bytes;
    if (network) link.unattended_overlap = protocol->unattended_overlap;
    link.all_reduce = fit_curve(protocol->all_reduce);
    link.broadcast = fit_curve(protocol->broadcast);
    link.gather = fit_curve(protocol->gather);
  }

  /// Ranks that take turns on a core would time the scheduler, and emulated nodes the host that they share.
  static void measure_operations(const Context& context, double seconds, Machine& machine) {
    const Topology& topology = context.world->topology();
    const std::int64_t on_host =
        topology.emulated.empty() ? std::ssize(topology.nodes[0].ranks) : context.world->size();
    if (context.world->size() <= 2 || on_host > topology.nodes[0].cores) return;
    if (!is_in_even_blocks(topology.placement))
      return context.warn("the nodes do not hold equally many ranks in blocks, so MPI's operations are left out");
    context.note("measuring MPI's operations with all ranks busy");
    renew_operations(probe_operations(*context.world, seconds), machine);
  }

  /// What the file says already stays, and one of another kind of node stays whole.
  static void describe_node(const Topology& topology, Machine& machine) {
    const Node& node = topology.nodes.front();
    if (machine.cores_per_node > 0 && machine.cores_per_node != node.cores) return;
    if (machine.name.empty()) machine.name = node.host;
    machine.cores_per_node = node.cores;
    if (machine.sockets_per_node == 1) machine.sockets_per_node = node.sockets;
    describe_memory(node, machine);
    machine.notes.try_emplace("measured", to_text(time_now()));
    if (const std::string name = local_hardware().processor; !name.empty())
      machine.notes.try_emplace("processor", to_text(name));
  }

  static void describe_memory(const Node& node, Machine& machine) {
    const Hardware hardware = local_hardware();
    if (machine.memory_bytes_per_node == 0) machine.memory_bytes_per_node = static_cast<double>(hardware.memory_bytes);
    if (machine.numa_regions_per_node == 0) machine.numa_regions_per_node = hardware.numa_regions;
    if (machine.cache_bytes_per_node == 0) machine.cache_bytes_per_node = static_cast<double>(hardware.cache_bytes);
    const auto copies = machine.compute_samples(copy_kind);
    if (machine.memory_bandwidth_per_node > 0 ||
        std::ranges::count(copies, node.cores, &ComputeSample::busy_cores) == 0)
      return;
    machine.memory_bandwidth_per_node = 2 * node.cores / seconds_per_unit(copies, node.cores, HUGE_VAL);
  }

  MachineOutput output_;
  std::int64_t script_nodes_ = 0;
  bool loopback_ = false;
  std::optional<double> seconds_;
};

}  // namespace

std::unique_ptr<Command> make_probe() { return std::make_unique<ProbeCommand>(); }

}  // namespace halocline::drivers
