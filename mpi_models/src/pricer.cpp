#include "pricer.hpp"

#include <numeric>

#include <fmt/format.h>

#include <halocline/mpi_models/error.hpp>
#include <halocline/mpi_models/transport_choice.hpp>

namespace halocline::detail {
namespace {

[[noreturn]] void refuse_missing(Mechanism mechanism) {
  const std::string_view name = name_of(mechanism);
  const char* const where = mechanism == Mechanism::network ? "on two nodes" : "with two ranks on one node";
  const std::string otherwise =
      mechanism == Mechanism::window
          ? "use --transport message"
          : fmt::format("fit a benchmark's log with 'halocline fit --link {}=LOG --append -o FILE'", name);
  throw InputError(fmt::format(
      "the machine file has no '{}' link, which this layout needs: launch 'halocline probe --append -o FILE' {}, or {}",
      name, where, otherwise));
}

}  // namespace

Pricer::Pricer(const Schedule& schedule, const Placement& placement, const Machine& machine,
               const PredictionOptions& options)
    : placement_(placement),
      machine_(machine),
      options_(options),
      total_work_(schedule.total_work),
      busy_cores_(node_count(placement)) {
  if (std::ssize(placement) != schedule.ranks) {
    throw InputError(fmt::format("the schedule has {} ranks and the placement {}", schedule.ranks, placement.size()));
  }
  for (const Seat& seat : placement) busy_cores_[seat.node] += seat.threads;
  if (const int most = std::ranges::max(busy_cores_); machine.cores_per_node > 0 && most > machine.cores_per_node) {
    assumptions_.insert(
        fmt::format("a node has {} cores, though the machine file says {}", most, machine.cores_per_node));
  }

  // Emulated nodes share one host's caches and memory, as long as it has the cores for all of them.
  const auto network = machine.links.find(Mechanism::network);
  const auto all_busy = std::reduce(busy_cores_.begin(), busy_cores_.end(), std::int64_t{0});
  if (network != machine.links.end() && !network->second.emulated.empty() && all_busy <= machine.cores_per_node) {
    std::ranges::fill(busy_cores_, static_cast<int>(all_busy));
  }
}

double Pricer::compute(int rank, const op::Compute& compute) {
  const Seat& seat = placement_[rank];
  if (options_.work_seconds && compute.work > 0) {
    return *options_.work_seconds * compute.work / total_work_ / seat.threads;
  }
  const auto samples = machine_.compute_samples(compute.kind);
  if (samples.empty() && compute.work > 0) {
    throw InputError(fmt::format(
        "the machine file has no compute cost for '{}': run 'halocline probe --append -o FILE' on that machine, or "
        "give the time on one core with --work-seconds",
        compute.kind.substr(0, compute.kind.find('/'))));
  }
  if (samples.empty()) {
    assumptions_.insert(fmt::format("'{}' takes no time: the machine file has no cost for it", compute.kind));
    return 0;
  }
  const int busy = busy_cores_[seat.node];
  if (const int measured = std::ranges::max(samples, {}, &ComputeSample::busy_cores).busy_cores; busy > measured) {
    assumptions_.insert(fmt::format("a core is no slower beyond {} busy on its node, the most measured", measured));
  }
  return compute.units * seconds_per_unit(samples, busy, compute.working_set_bytes / seat.threads);
}

Mechanism Pricer::mechanism(int from, const op::Send& send) const {
  const Seat& a = placement_[from];
  const Seat& b = placement_[send.peer];
  if (options_.homogeneous || a.node != b.node) return Mechanism::network;
  if (send.transport != Transport::automatic) return mechanism_between(a, b, send.transport);
  const TransportChoice choice = choose_transport(machine_, a, b, std::max(send.bytes, send.reply_bytes));
  // With neither link, the user should hear of the one that benchmark logs can give too.
  return mechanism_between(a, b, choice.window_seconds ? choice.transport : Transport::message);
}

const Link& Pricer::link(Mechanism mechanism) {
  if (links_[mechanism] != nullptr) return *links_[mechanism];
  const Link* const found = machine_.link_for(mechanism);
  if (found == nullptr) refuse_missing(mechanism == Mechanism::cross_socket ? Mechanism::shared : mechanism);
  if (!machine_.links.contains(mechanism)) {
    const Mechanism other = mechanism == Mechanism::shared ? Mechanism::cross_socket : Mechanism::shared;
    assumptions_.insert(fmt::format("'{}' costs the same as '{}'", name_of(mechanism), name_of(other)));
  }
  if (mechanism == Mechanism::network) {
    assumptions_.insert("the ranks of a node do not compete for its network link");
    if (!found->overhead) assumptions_.insert("network messages take no processor time");
  }
  links_[mechanism] = found;
  return *found;
}

Price Pricer::message(Mechanism mechanism, std::int64_t bytes, bool two_way) {
  const Link& costs = link(mechanism);
  lacked_exchange_[mechanism] |= two_way && !costs.exchange;
  const Curve& curve = two_way && costs.exchange ? *costs.exchange : costs.one_way;
  Price price{.seconds = curve.seconds(bytes),
              .wire_seconds = static_cast<double>(bytes) * curve.segment_for(bytes).tau};
  if (mechanism == Mechanism::network && costs.overhead) {
    price.busy_seconds = std::min(costs.overhead->seconds(bytes) / (two_way ? 1 : 2), price.seconds);
  }
  return price;
}

std::pair<Mechanism, double> Pricer::collective(const op::Collective& collective) {
  const op::Group& group = collective.group;
  Mechanism slowest = Mechanism::shared;
  for (int member = 1; member < group.count; ++member) {
    slowest = std::max(slowest, mechanism(group.first, {.peer = group.first + member * group.stride}));
  }
  assumptions_.insert("a collective takes log2(ranks) rounds on the slowest link of its group");
  using enum op::Collective::Kind;
  const bool two_way = collective.kind == barrier || collective.kind == all_reduce;
  double seconds = 0;
  for (std::int64_t reached = 1; reached < group.count; reached *= 2) {
    const std::int64_t parts = collective.kind == gather ? std::min(reached, group.count - reached) : 1;
    seconds += message(slowest, collective.bytes * parts, two_way).seconds;
  }
  return {slowest, seconds};
}

void Pricer::add_remarks(Prediction& prediction) const {
  prediction.assumptions.assign(assumptions_.begin(), assumptions_.end());
  for (const Mechanism mechanism : all_mechanisms) {
    if (lacked_exchange_[mechanism]) {
      prediction.assumptions.push_back(
          fmt::format("on '{}', two messages that cross take as long as one", name_of(mechanism)));
    }
    if (links_[mechanism] != nullptr && !links_[mechanism]->emulated.empty()) {
      prediction.emulated.push_back(fmt::format("{}: {}", name_of(mechanism), links_[mechanism]->emulated));
    }
  }
}

}  // namespace halocline::detail
