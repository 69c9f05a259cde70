#include "timeline.hpp"

#include <algorithm>
#include <numeric>

namespace halocline {

double TimeSplit::total() const {
  return std::reduce(transfer.values.begin(), transfer.values.end(), compute + waiting);
}

namespace detail {

void Timeline::compute(double seconds) {
  now += seconds;
  split.compute += seconds;
}

void Timeline::transfer(Mechanism mechanism, double sent, double done) {
  if (done <= now) return;
  const double begin = std::max(now, sent);
  split.waiting += begin - now;
  split.transfer[mechanism] += done - begin;
  now = done;
}

Arrival Timeline::send(const Price& price) {
  Arrival arrival{now, &price};
  if (price.mechanism == Mechanism::network && !price.rendezvous) {  // the rank may run ahead of these
    arrival.sent = std::max(now, link[out_free]);
    link[out_free_next] = std::max(link[out_free_next], arrival.sent + price.wire_seconds + price.leaving_delay);
  }
  transfer(price.mechanism, now, now + price.sender_seconds);
  return arrival;
}

void Timeline::receive(std::span<Arrival> arrivals) {
  // Inside a node the receiving core does the copying, one message after another, and computation hides none of it.
  // The network delivers meanwhile, but the messages queue for the rank's link.
  const auto remote = [](const Arrival& arrival) { return arrival.price->mechanism == Mechanism::network; };
  std::ranges::sort(arrivals, {}, [&](const Arrival& arrival) {
    const double latency = remote(arrival) ? arrival.price->seconds - arrival.price->wire_seconds : 0;
    return std::pair(remote(arrival), arrival.sent + latency);
  });
  link[out_free] = link[out_free_next];
  const double free_before = link[in_free];
  for (const Arrival& arrival : arrivals) {
    const double sent = arrival.sent;
    const Price* const price = arrival.price;
    if (arrival.flow != Arrival::no_flow) {
      transfer(price->mechanism, sent, std::max(arrival.flow_end, now + price->receiver_seconds));
      continue;
    }
    if (!remote(arrival)) {
      transfer(price->mechanism, sent, std::max(now, sent) + price->seconds);
      continue;
    }
    const double first_in = std::max(sent + price->seconds, free_before + price->wire_seconds) + price->entering_delay;
    link[in_free] = std::max(first_in, link[in_free] + price->wire_seconds);
    transfer(price->mechanism, sent,
             std::max({link[in_free], arrival.end_if_unqueued(), now + price->receiver_seconds}));
  }
}

void Timeline::repeat_since(const Timeline& earlier, double times) {
  const auto extend = [times](double& value, double before) { value += times * (value - before); };
  extend(now, earlier.now);
  for (std::size_t clock = 0; clock < link.size(); ++clock) extend(link[clock], earlier.link[clock]);
  extend(split.compute, earlier.split.compute);
  extend(split.waiting, earlier.split.waiting);
  for (const Mechanism mechanism : all_mechanisms) extend(split.transfer[mechanism], earlier.split.transfer[mechanism]);
}

}  // namespace detail
}  // namespace halocline
