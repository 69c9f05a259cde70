#include "study/witness.hpp"

#include <array>
#include <fstream>
#include <ranges>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <halocline/base/statistics.hpp>
#include <halocline/comm/hardware.hpp>
#include <halocline/mpi_models/trace/recorder_protocol.hpp>

#include "report/text.hpp"

namespace halocline::drivers::study {
namespace {

constexpr std::string_view marker = "halocline-rank ";

void say(const Json& json) { fmt::print(stderr, "{}{}\n", marker, to_text(json)); }

Json whereabouts() {
  const Hardware hardware = local_hardware();
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  std::string machine;
  std::getline(std::ifstream("/proc/sys/kernel/random/boot_id"), machine);
  return {{"rank", trace::protocol::launched_rank()},
          {"host", host.data()},
          {"machine", machine.empty() ? host.data() : machine},
          {"threads", trace::protocol::number_from({"OMP_NUM_THREADS"}, 0)},
          {"cores", hardware.bound_cores},
          {"sockets", hardware.bound_sockets},
          {"node", {hardware.sockets, hardware.cores, hardware.threads_per_core, hardware.processor}},
          {"link_rate", environment_variable("VCLUSTER_RATE")}};
}

void take_note(const Json& said, std::map<std::string, std::size_t>& node_of_host, Testimony& testimony) {
  if (said.contains("seconds")) {
    testimony.seconds = std::max(testimony.seconds, said.at("seconds").get<double>());
    testimony.failed = testimony.failed || said.at("status") != 0;
    return;
  }
  const Json& node = said.at("node");
  const Binding binding{said.at("rank"), said.at("threads"), said.at("cores"), said.at("sockets")};
  const std::string host = said.at("host");
  if (!node_of_host.contains(host)) {
    // Each of these may throw, so nothing is noted until all are read.
    const Node fresh{.host = host, .cores = node.at(1), .sockets = node.at(0)};
    const int threads_per_core = node.at(2);
    const std::string processor = node.at(3);
    const std::string machine = said.at("machine");
    const std::string rate = said.at("link_rate");
    if (std::ranges::count(std::views::values(testimony.machines), machine) > 0)
      testimony.emulated = "nodes on one host" + (rate.empty() ? "" : ", links limited to " + rate);
    node_of_host[host] = testimony.nodes.size();
    testimony.machines[host] = machine;
    testimony.nodes.push_back(fresh);
    testimony.threads_per_core = threads_per_core;
    testimony.processor = processor;
  }
  testimony.nodes[node_of_host[host]].ranks.push_back(binding);
}

/// The most threads that fall to one core, if each rank's are spread over all that it may use.
double most_on_a_core(const Testimony& testimony) {
  std::map<std::pair<std::string_view, int>, double> load;
  double most = 0;
  for (const Node& node : testimony.nodes) {
    const std::string& machine = testimony.machines.at(node.host);
    for (const Binding& rank : node.ranks) {
      const double share = std::max(rank.threads, 1) / static_cast<double>(rank.cores.size());
      for (const int core : rank.cores) most = std::max(most, load[{machine, core}] += share);
    }
  }
  return most;
}

}  // namespace

void witness(const Invocation& program) {
  undo_openmp_pinning();
  say(whereabouts());
  const Stopwatch watch;
  const int status = stand_in_for(program);
  say({{"seconds", watch.seconds()}, {"status", status}});
  end_as(status);
}

Testimony hear(std::string& output) {
  Testimony testimony;
  std::map<std::string, std::size_t> node_of_host;
  std::string rest;
  std::size_t done = 0;
  for (std::size_t at = output.find(marker); at != std::string::npos; at = output.find(marker, done)) {
    const std::size_t end = std::min(output.find('\n', at), output.size() - 1) + 1;
    rest.append(output, done, at - done);
    done = end;
    try {
      take_note(Json::parse(output.substr(at + marker.size(), end - at - marker.size())), node_of_host, testimony);
    } catch (const Json::exception&) {  // a launcher has cut it in two
      rest.append(output, at, end - at);
    }
  }
  output = rest.append(output, done);
  for (Node& node : testimony.nodes) std::ranges::sort(node.ranks, {}, &Binding::rank);
  std::ranges::sort(testimony.nodes, {}, [](const Node& node) { return node.ranks[0].rank; });
  return testimony;
}

std::vector<std::string> Testimony::flags(const Layout& asked, bool bound, bool smt) const {
  if (nodes.empty()) return {"no rank said where it ran"};
  std::set<std::size_t> ranks;
  std::set<int> threads;
  std::size_t widest = 0;
  for (const Node& node : nodes) {
    ranks.insert(node.ranks.size());
    for (const Binding& rank : node.ranks) {
      threads.insert(rank.threads);
      widest = std::max(widest, rank.cores.size());
    }
  }
  std::vector<std::string> flags;
  if (std::ssize(nodes) != asked.nodes ||
      ranks != std::set<std::size_t>{static_cast<std::size_t>(asked.ranks_per_node)})
    flags.push_back(fmt::format("it ran on {} node(s) of {} rank(s)", nodes.size(), fmt::join(ranks, " or ")));
  if (threads != std::set{asked.threads}) {
    flags.push_back(threads.contains(0) ? "OMP_NUM_THREADS did not reach its ranks"
                                        : fmt::format("its ranks had {} thread(s)", fmt::join(threads, " or ")));
  }
  if (const double most = most_on_a_core(*this); most > (smt ? threads_per_core : 1) + 1e-6)
    flags.push_back(fmt::format("it ran {:.3g} threads a core", most));
  if (bound && widest > static_cast<std::size_t>(asked.threads))
    flags.push_back(fmt::format("a rank was free to move among {} cores", widest));
  return flags;
}

}  // namespace halocline::drivers::study
