#include <map>

#include <fmt/format.h>

#include <halocline/base/tables/text_file.hpp>
#include <halocline/base/text.hpp>
#include <halocline/mpi_models/logs/benchmarks.hpp>
#include <halocline/mpi_models/machine_file.hpp>
#include <halocline/mpi_models/placement.hpp>

#include "cli/commands.hpp"
#include "cli/machine_output.hpp"
#include "report/machine_text.hpp"

namespace halocline::drivers {
namespace {

/// Adds the samples of `more` to those of `pool`, which is yet to be fitted.
void pour(const Curve& more, Curve& pool) {
  pool.samples.insert(pool.samples.end(), more.samples.begin(), more.samples.end());
  pool.noise = std::max(pool.noise, more.noise);
}

void pour(const Link& more, Link& pool) {
  pour(more.one_way, pool.one_way);
  for (const auto& [key, member] : link_curves) {
    const std::optional<Curve>& curve = more.*member;
    std::optional<Curve>& pooled = pool.*member;
    if (curve && !curve->samples.empty()) pour(*curve, pooled ? *pooled : pooled.emplace());
  }
  if (more.eager_bytes) pool.eager_bytes = more.eager_bytes;
  if (more.unattended_overlap) pool.unattended_overlap = more.unattended_overlap;
  if (!more.emulated.empty()) pool.emulated = more.emulated;
}

void fit(Curve& pool, const std::vector<std::int64_t>& breaks, const std::string& source) {
  try {
    const double known_noise = pool.noise;
    pool = breaks.empty() ? fit_curve(pool.samples) : fit_curve(pool.samples, breaks);
    pool.noise = std::max(pool.noise, known_noise);
  } catch (const InputError& error) {
    reject("{}: {}", source, error.what());
  }
}

/// A node's link is measured apart from the ping-pong, so it outlasts a new one on the same kind of network.
void keep_node_link(const Link& old, Link& link) {
  if (link.node_link || !old.node_link || old.emulated != link.emulated) return;
  link.node_link = old.node_link;
  if (const auto source = old.notes.find("node_link_source"); source != old.notes.end()) link.notes.insert(*source);
}

class FitCommand final : public Command {
 public:
  void add_options(Options& options) override {
    const Options::Spec log{.names = "--log",
                            .placeholder = "NODESxRANKS=FILE",
                            .help = "Output of IMB-MPI1 or the OSU benchmarks, from a job with RANKS on each node",
                            .repeatable = true};
    options.value(log, [this, log](const std::string& given) {
      const auto equals = given.find('=');
      const auto counts = parse_extents(given.substr(0, equals));
      if (equals == std::string::npos || equals + 1 == given.size() || !counts || counts->size() != 2)
        Options::refuse(log, given, "NODESxRANKS=FILE, as in 2x128=imb.out");
      logs_.emplace_back(parse_layout(given.substr(0, equals) + "x1"), given.substr(equals + 1));
    });
    const Options::Spec link{.names = "--link",
                             .placeholder = "MECHANISM=FILE",
                             .help =
                                 "Output of osu_latency, IMB PingPong, NetPIPE or ib_send_lat, a size,time table, or a "
                                 "probed machine file. Files of one mechanism are pooled",
                             .repeatable = true};
    options.value(link, [this, link](const std::string& given) {
      const auto equals = given.find('=');
      if (equals == std::string::npos || equals + 1 == given.size())
        Options::refuse(link, given, "MECHANISM=FILE, as in network=osu.log");
      files_[parse_mechanism(given.substr(0, equals))].push_back(given.substr(equals + 1));
    });
    options.value({.names = "--node-link",
                   .placeholder = "FILE",
                   .help = "Output of osu_mbw_mr between two nodes, for the link that a node's ranks share",
                   .repeatable = true},
                  [this](const std::string& given) { rate_files_.push_back(given); });
    const Options::Spec breaks{"--breaks", "BYTES,...", "Start new segments at these sizes, and nowhere else"};
    options.value(breaks, [this, breaks](const std::string& given) {
      for (const std::string_view piece : split_at(given, ',')) {
        const auto bytes = parse_integer(trim(piece));
        if (!bytes || *bytes <= (breaks_.empty() ? 0 : breaks_.back()))
          Options::refuse(breaks, given, "rising sizes in bytes, as in 1024,32768");
        breaks_.push_back(*bytes);
      }
    });
    options.choice({"--time-unit", "s|ms|us|ns", "For tables whose header gives none"}, units_.time);
    options.choice({"--size-unit", "B|kB|KiB|MB|MiB", "For tables whose header gives none (default B)"}, units_.size);
    output_.add_options(options, false);
  }

  [[nodiscard]] Files files() const override {
    Files files{rate_files_, {output_.output()}};
    for (const auto& [mechanism, paths] : files_) files = files.with({paths});
    for (const auto& [layout, path] : logs_) files.inputs.push_back(path);
    return files;
  }

  Report execute(const Context& context) override {
    refuse_if(files_.empty() && rate_files_.empty() && logs_.empty(), "--log or --link is required; see --help");
    Machine machine = output_.open(context);
    Pools pools = read_logs(context, machine);
    for (const auto& [mechanism, paths] : files_) {
      for (const std::string& path : paths) pools[mechanism].add(read(context, mechanism, path), path);
    }
    for (auto& [mechanism, pool] : pools) {
      Link& link = pool.link;
      const std::string source = joined(pool.paths, ", ");
      link.notes = {{"source", to_text(source)}};
      fit(link.one_way, breaks_, source);
      for (const auto& [key, member] : link_curves) {
        const bool every_size =
            member == &Link::exchange || member == &Link::overhead;  // the others have too few for breaks
        if (auto& curve = link.*member) fit(*curve, every_size ? breaks_ : std::vector<std::int64_t>(), source);
      }
      if (mechanism == Mechanism::network && link.emulated.empty()) drop_emulated_network(machine);
      keep_node_link(machine.links[mechanism], link);
      machine.links[mechanism] = link;
    }
    if (!rate_files_.empty()) add_node_link(context, machine);
    return output_.close(context, machine);
  }

 private:
  struct Pool {
    Link link;
    std::vector<std::string> paths;

    void add(const Link& more, const std::string& path) {
      pour(more, link);
      paths.push_back(path);
    }
  };
  using Pools = std::map<Mechanism, Pool>;

  /// Puts the logs' operations into the machine, and returns their ping-pongs.
  Pools read_logs(const Context& context, Machine& machine) const {
    Pools pools;
    std::vector<OperationTimes> runs;
    int most_ranks = 0;
    for (const auto& [layout, path] : logs_) {
      const logs::SuiteLog log = logs::read_suite_log(read_text(path), path, layout.nodes, layout.ranks_per_node);
      for (const std::string& warning : log.warnings) context.warn(warning);
      context.note("{}: {}", path, log.summary);
      for (const auto& [mechanism, samples] : log.ping_pongs)
        pools[mechanism].add({.one_way = {.samples = samples}}, path);
      runs.insert(runs.end(), log.runs.begin(), log.runs.end());
      most_ranks = std::max(most_ranks, layout.ranks_per_node);
    }
    const PooledTimes pooled = pool_runs(runs);
    for (const OperationTimes& wild : pooled.wild) {
      const auto [bytes, seconds] = wild.samples[0];
      context.note("{}: left out {} wild row(s), from {} for {} bytes", to_string(wild), wild.samples.size(),
                   format_seconds(seconds), bytes);
    }
    if (std::ranges::any_of(pooled.times, [](const auto& times) { return times.nodes > 1; }))
      drop_emulated_network(machine);
    const bool logs_tell_cores =
        machine.cores_per_node == 0 ||
        std::ranges::count(machine.operations, machine.cores_per_node, &OperationTimes::ranks_per_node) > 0;
    renew_operations(pooled.times, machine);
    if (logs_tell_cores && most_ranks > std::max(machine.cores_per_node, 2)) {
      machine.cores_per_node = most_ranks;
      context.note("the logs' nodes are taken to be full, so a node has {} cores", most_ranks);
    }
    return pools;
  }

  [[nodiscard]] Link read(const Context& context, Mechanism mechanism, const std::string& path) const {
    const std::string text = read_text(path);
    if (trim(text).starts_with('{') && text.find("halocline-machine/") != std::string::npos) {
      Link link = parse_machine(text, path).links[mechanism];
      if (link.one_way.samples.empty()) reject("{}: has no samples of '{}'", path, name_of(mechanism));
      return link;
    }
    const logs::PingPongData data = logs::read_ping_pong(text, path, units_);
    for (const std::string& warning : data.warnings) context.warn(warning);
    context.note("{}: {}", path, data.summary);
    return {.one_way = {.samples = data.samples}};
  }

  /// The runs with the most pairs come nearest to filling the link.
  void add_node_link(const Context& context, Machine& machine) const {
    const auto network = machine.links.find(Mechanism::network);
    refuse_if(network == machine.links.end(),
              "--node-link refines the network link; give --link network=FILE too, or --append to a file that has one");
    std::map<std::int64_t, Curve> by_pairs;
    for (const std::string& path : rate_files_) {
      const logs::MessageRates rates = logs::read_message_rates(read_text(path), path);
      for (const std::string& warning : rates.warnings) context.warn(warning);
      for (const auto& [pairs, samples] : rates.by_pairs) {
        context.note("{}: {} samples from osu_mbw_mr with {} pair(s)", path, samples.size(), pairs);
        pour({.samples = samples}, by_pairs[pairs]);
      }
    }
    auto& [pairs, curve] = *by_pairs.rbegin();
    if (pairs == 1) context.warn("one pair may not fill a node's link; run osu_mbw_mr on all cores of two nodes");
    const std::string source = joined(rate_files_, ", ");
    fit(curve, {}, source);
    const std::int64_t longest = curve.samples.back().bytes;
    if (const double ratio = network->second.one_way.seconds(longest) / curve.seconds(longest); ratio > 5) {
      context.warn(
          "{}: a node carries {:.0f} times what the ping-pong does; was this run on the same network, "
          "and between just two nodes?",
          source, ratio);
    }
    network->second.node_link = curve;
    network->second.notes["node_link_source"] = to_text(fmt::format("{} pair(s) in {}", pairs, source));
  }

  std::vector<std::pair<Layout, std::string>> logs_;
  std::vector<std::string> rate_files_;
  std::map<Mechanism, std::vector<std::string>> files_;
  std::vector<std::int64_t> breaks_;
  logs::TableUnits units_;
  MachineOutput output_;
};

}  // namespace

std::unique_ptr<Command> make_fit() { return std::make_unique<FitCommand>(); }

}  // namespace halocline::drivers
