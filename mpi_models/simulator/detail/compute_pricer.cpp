#include "compute_pricer.hpp"

#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
#include <halocline/base/statistics.hpp>

namespace halocline::detail {
namespace {

int most_busy(std::span<const ComputeSample> samples) {
  return std::ranges::max(samples, {}, &ComputeSample::busy_cores).busy_cores;
}

double median_noise(std::span<const ComputeSample> samples) {
  std::vector<double> noises;
  for (const ComputeSample& sample : samples) noises.push_back(sample.noise);
  return median(noises);
}

}  // namespace

ComputePricer::ComputePricer(const Schedule& schedule, const Placement& placement, const Machine& machine,
                             std::optional<double> work_seconds, Assumptions& assumptions)
    : placement_(placement),
      machine_(machine),
      assumptions_(assumptions),
      work_seconds_(work_seconds),
      total_work_(schedule.total_work),
      busy_cores_(node_count(placement)),
      busiest_threads_work_(placement.size()) {
  if (std::ssize(placement) != schedule.ranks)
    reject("the schedule has {} ranks and the placement {}", schedule.ranks, placement.size());
  for (const Seat& seat : placement) busy_cores_[seat.node] += seat.threads;
  if (const int most = std::ranges::max(busy_cores_); machine.cores_per_node > 0 && most > machine.cores_per_node) {
    assumptions_.insert(
        fmt::format("a node has {} cores, though the machine file says {}", most, machine.cores_per_node));
  }
  const auto spans_sockets = [&](const Seat& seat) {
    return machine.cores_per_node > 0 && seat.threads > machine.cores_per_node / machine.sockets_per_node;
  };
  if (machine.sockets_per_node > 1 && std::ranges::any_of(placement, spans_sockets))
    assumptions_.insert("threads that span sockets lose nothing by it");

  // Emulated nodes share one host's caches and memory, as long as it has the cores for all of them.
  const auto network = machine.links.find(Mechanism::network);
  const auto all_busy = std::reduce(busy_cores_.begin(), busy_cores_.end(), std::int64_t{0});
  if (network != machine.links.end() && !network->second.emulated.empty() && all_busy <= machine.cores_per_node)
    std::ranges::fill(busy_cores_, static_cast<int>(all_busy));
}

double ComputePricer::seconds(int rank, const op::Compute& compute, double times) {
  const Seat& seat = placement_[rank];
  const double busiest_work = compute.work * compute.thread_imbalance / seat.threads;
  all_work_ += times * compute.work;
  busiest_threads_work_[rank] += times * busiest_work;

  double seconds = 0;
  if (work_seconds_ && compute.work > 0) {
    seconds = *work_seconds_ * busiest_work / total_work_;
  } else if (compute.kind == seconds_kind) {
    seconds = compute.units;
  } else {
    const UnitCost& cost = unit_cost(compute, seat);
    seconds = compute.units * cost.seconds;
    noise_seconds_ += times * seconds * cost.noise;
    crowding_seconds_ += times * compute.units * (cost.seconds - cost.alone_seconds);
  }
  const double dispatch = seat.threads > 1 ? compute.dispatches * dispatch_seconds(seat.threads) : 0;
  dispatch_seconds_ += times * dispatch;
  all_seconds_ += times * (seconds + dispatch);
  return seconds + dispatch;
}

const ComputePricer::UnitCost& ComputePricer::unit_cost(const op::Compute& compute, const Seat& seat) {
  const int busy = busy_cores_[seat.node];
  const double bytes = compute.working_set_bytes / seat.threads;
  const bool needed = compute.work > 0;
  if (const auto known = units_.find(std::tie(bytes, busy, needed, compute.kind)); known != units_.end())
    return known->second;

  const auto samples = machine_.compute_samples(compute.kind);
  if (samples.empty() && needed) {
    reject(
        "the machine file has no compute cost for '{}': run 'halocline probe --append -o FILE' on that machine, or "
        "give predict or advise the time on one core with --work-seconds",
        compute.kind.substr(0, compute.kind.find('/')));
  }
  UnitCost& cost = units_[{bytes, busy, needed, compute.kind}];
  if (samples.empty()) {
    assumptions_.insert(fmt::format("'{}' takes no time: the machine file has no cost for it", compute.kind));
    return cost;
  }
  if (const int measured = most_busy(samples); busy > measured)
    assumptions_.insert(fmt::format("a core is no slower beyond {} busy on its node, the most measured", measured));
  return cost = {seconds_per_unit(samples, busy, bytes), seconds_per_unit(samples, 1, bytes), median_noise(samples)};
}

double ComputePricer::dispatch_seconds(int threads) {
  const auto [entry, fresh] = dispatches_.try_emplace(threads);
  if (!fresh) return entry->second;
  const auto samples = machine_.compute_samples(dispatch_kind);
  if (samples.empty()) {
    assumptions_.insert("starting threads takes no time; a probe that has threads measures it");
    return 0;
  }
  // Threads join in a tree. A cost that was typed as one number holds for any.
  const int measured = most_busy(samples);
  const double depth = measured > 1 && threads > measured ? std::log(threads) / std::log(measured) : 1;
  return entry->second = depth * seconds_per_unit(samples, threads, 0);
}

void ComputePricer::explain(Prediction& prediction) const {
  double cores = 0;
  for (const Seat& seat : placement_) cores += seat.threads;
  if (all_work_ > 0) {
    const double excess = std::ranges::max(busiest_threads_work_) * cores / all_work_ - 1;
    prediction.imbalance = excess > 1e-9 ? excess : 0;
  }
  prediction.dispatch_seconds = share_of(dispatch_seconds_) * prediction.split.compute;
  prediction.crowding_seconds = std::max(share_of(crowding_seconds_), 0.0) * prediction.split.compute;
}

}  // namespace halocline::detail
