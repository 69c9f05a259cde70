#include "pricer.hpp"

#include <cmath>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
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
  reject(
      "the machine file has no '{}' link, which this layout needs: launch 'halocline probe --append -o FILE' {}, or {}",
      name, where, otherwise);
}

/// The repeats' noise, and what the fit misses.
double noise_of(const Link& link) {
  const auto of = [](const Curve& curve) { return std::hypot(curve.noise, mean_error(curve, curve.samples)); };
  return std::max(of(link.one_way), link.exchange ? of(*link.exchange) : 0);
}

}  // namespace

Pricer::Pricer(const Schedule& schedule, const Placement& placement, const Machine& machine,
               const PredictionOptions& options)
    : placement_(placement),
      machine_(machine),
      homogeneous_(options.homogeneous),
      assumptions_(schedule.assumptions.begin(), schedule.assumptions.end()),
      computer_(schedule, placement, machine, options.work_seconds, assumptions_) {}

Mechanism Pricer::mechanism(int from, const op::Send& send) const {
  const Seat& a = placement_[from];
  const Seat& b = placement_[send.peer];
  if (homogeneous_ || a.node != b.node) return Mechanism::network;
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
    if (!found->node_link && !homogeneous_ && node_count(placement_) < std::ssize(placement_))
      assume("the ranks of a node do not compete for its network link");
    if (!found->overhead) assume("network messages take no processor time");
  }
  if (mechanism != Mechanism::window && !found->eager_bytes)
    assume(fmt::format("on '{}', no message waits for its receive", name_of(mechanism)));
  links_[mechanism] = found;
  return *found;
}

Price Pricer::message(Mechanism mechanism, std::int64_t bytes, bool two_way) {
  const Link& costs = link(mechanism);
  lacked_exchange_[mechanism] |= two_way && !costs.exchange;
  const Curve& curve = two_way && costs.exchange ? *costs.exchange : costs.one_way;
  Price price{.mechanism = mechanism,
              .rendezvous = costs.eager_bytes && bytes > *costs.eager_bytes,
              .seconds = curve.seconds(bytes),
              .wire_seconds = static_cast<double>(bytes) * curve.segment_for(bytes).tau};
  if (mechanism != Mechanism::network) return price;
  if (costs.stream) price.wire_seconds = std::max(price.wire_seconds, costs.stream->seconds(bytes));
  if (costs.node_link) price.node_seconds = costs.node_link->seconds(bytes);
  if (costs.overhead) {
    // In an exchange, each rank pays for the message that it receives with the one that it sends.
    price.sender_seconds = std::min(costs.overhead->seconds(bytes) / (two_way ? 1 : 2), price.seconds);
    price.receiver_seconds = two_way ? 0 : price.sender_seconds;
  }
  return price;
}

double Pricer::unattended_share(Mechanism mechanism, std::int64_t bytes) {
  const Link& costs = link(mechanism);
  if (mechanism != Mechanism::network || bytes <= costs.eager_bytes.value_or(bytes)) return 1;
  if (!costs.unattended_overlap) assume("a long network message moves only while its ranks call MPI");
  return costs.unattended_overlap.value_or(0);
}

void Pricer::complete(Prediction& prediction) const {
  computer_.explain(prediction);
  prediction.assumptions.assign(assumptions_.begin(), assumptions_.end());
  double most_noise = computer_.noise();
  double margin = most_noise * prediction.split.compute;
  for (const Mechanism mechanism : all_mechanisms) {
    if (links_[mechanism] == nullptr) continue;
    const Link& used = *links_[mechanism];
    if (lacked_exchange_[mechanism]) {
      prediction.assumptions.push_back(
          fmt::format("on '{}', two messages that cross take as long as one", name_of(mechanism)));
    }
    if (!used.emulated.empty()) prediction.emulated.push_back(fmt::format("{}: {}", name_of(mechanism), used.emulated));
    margin += noise_of(used) * prediction.split.transfer[mechanism];
    most_noise = std::max(most_noise, noise_of(used));
  }
  if (computer_.noise() == 0 && prediction.split.compute > 0)
    prediction.assumptions.emplace_back("the range leaves out computation, whose noise was not measured");
  margin += most_noise * prediction.split.waiting;  // a rank may wait for any of them
  prediction.high_seconds = prediction.seconds + margin;
  prediction.low_seconds = margin > 0 ? prediction.seconds / (1 + margin / prediction.seconds) : prediction.seconds;
}

}  // namespace halocline::detail
