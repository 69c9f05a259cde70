#include "compute_pricer.hpp"

#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
#include <halocline/base/statistics.hpp>
#include <halocline/mpi_models/device_work.hpp>

namespace halocline::detail {
namespace {

// Standard deviations, as fractions of the seconds concerned:
constexpr double kernel_deviation = 0.08;  // between a kernel in the probe and in a run, as `validate` shows it
constexpr double stated_deviation = 0.12;
constexpr double doubling_deviation = 0.04;  // of a time that was found on fewer cores, for each doubling since
constexpr double device_deviation = 0.25;    // a judgement: no run on a GPU has checked it
constexpr double guess_deviation = 0.6;

int most_busy(std::span<const ComputeSample> samples) {
  return std::ranges::max(samples, {}, &ComputeSample::busy_cores).busy_cores;
}

double median_noise(std::span<const ComputeSample> samples) {
  std::vector<double> noises;
  for (const ComputeSample& sample : samples) noises.push_back(sample.noise);
  return median(noises);
}

}  // namespace

ComputePricer::ComputePricer(const Schedule& schedule, const Placement& placement, std::vector<int> busy_cores,
                             const Cluster& cluster, const PredictionOptions& options, Doubts& doubts)
    : placement_(placement),
      cluster_(cluster),
      machine_(cluster.machine()),
      doubts_(doubts),
      options_(options),
      total_work_(schedule.total_work),
      busy_cores_(std::move(busy_cores)) {
  if (std::ssize(placement) != schedule.ranks)
    reject("the schedule has {} ranks and the placement {}", schedule.ranks, placement.size());
  if (const int most = std::ranges::max(busy_cores_); machine_.cores_per_node > 0 && most > machine_.cores_per_node) {
    const double crowded = std::log(static_cast<double>(most) / machine_.cores_per_node);
    doubts_.add({fmt::format("a node has {} cores, though the machine file says {}", most, machine_.cores_per_node), 0,
                 crowded});
  }

  // Emulated nodes share one host's caches and memory, as long as it has the cores for all of them.
  const auto network = machine_.links.find(Mechanism::network);
  const auto all_busy = std::reduce(busy_cores_.begin(), busy_cores_.end(), std::int64_t{0});
  if (network != machine_.links.end() && !network->second.emulated.empty() && all_busy <= machine_.cores_per_node)
    std::ranges::fill(busy_cores_, static_cast<int>(all_busy));
}

double ComputePricer::seconds(int rank, const op::Compute& compute, double times) {
  const Seat& seat = placement_[rank];
  const double busiest_work = compute.work * compute.thread_imbalance / seat.threads;
  all_work_ += times * compute.work;
  if (rank >= std::ssize(busiest_threads_work_)) busiest_threads_work_.resize(rank + 1);
  busiest_threads_work_[rank] += times * busiest_work;

  double seconds = 0;
  if (options_.work_seconds && compute.work > 0) {
    seconds = *options_.work_seconds * busiest_work / total_work_;
    shared_out_seconds_ += times * seconds;
  } else if (compute.kind == seconds_kind) {
    seconds = compute.units;
    stated_seconds_ += times * seconds;
  } else {
    UnitCost& cost = device::has_kind(compute.kind) ? device_cost(compute, seat) : unit_cost(compute, seat);
    seconds = compute.units * cost.seconds;
    cost.units += times * compute.units;
  }
  if (seat.threads > 1 && compute.dispatches > 0) {
    // Threads share their data, so of what one touches, all regions but its own have their part.
    const double remote = seconds * cluster_.typical().numa_loss * cluster_.hops_to_memory(seat.threads);
    const double dispatch = compute.dispatches * dispatch_seconds(seat.threads);
    numa_seconds_ += times * remote;
    dispatch_seconds_ += times * dispatch;
    seconds += remote + dispatch;
  }
  all_seconds_ += times * seconds;
  return seconds;
}

ComputePricer::UnitCost& ComputePricer::unit_cost(const op::Compute& compute, const Seat& seat) {
  const int busy = busy_cores_[seat.node];
  const double bytes = compute.working_set_bytes / seat.threads;
  const bool needed = compute.work > 0;
  if (const auto known = units_.find(std::tie(bytes, busy, seat.threads, needed, compute.kind)); known != units_.end())
    return known->second;

  const auto samples = machine_.compute_samples(compute.kind);
  if (samples.empty() && needed && compute.kind != copy_kind) {
    reject(
        "the machine file has no compute cost for '{}': run 'halocline probe --append -o FILE' on that machine, or "
        "give predict or advise the time on one core with --work-seconds",
        compute.kind.substr(0, compute.kind.find('/')));
  }
  return units_[{bytes, busy, seat.threads, needed, compute.kind}] =
             samples.empty() ? typical_cost(compute.kind, bytes, busy, seat.threads)
                             : measured_cost(samples, bytes, busy, seat.threads);
}

/// The ranks of a GPU take turns on it, so each waits for the others' kernels and copies.
ComputePricer::UnitCost& ComputePricer::device_cost(const op::Compute& compute, const Seat& seat) {
  const int ranks = std::max(busy_cores_[seat.node] / seat.threads, 1);
  const auto sharing = static_cast<int>(machine_.gpus_per_node > 0 ? divide_up(ranks, machine_.gpus_per_node) : 1);
  const auto [entry, fresh] = units_.try_emplace({compute.working_set_bytes, sharing, 0, true, compute.kind});
  if (!fresh) return entry->second;

  const auto samples = machine_.compute_samples(compute.kind);
  if (samples.empty()) {
    units_.erase(entry);
    reject("the machine file has no cost for '{}': run 'halocline-cuda probe --append -o FILE' on a node with a GPU",
           compute.kind);
  }
  if (machine_.gpus_per_node == 0 && ranks > 1)
    doubts_.add({"each rank has a GPU of its own: the machine file does not say how many a node has", 0, 0});
  const double seconds = sharing * seconds_per_unit(samples, 1, compute.working_set_bytes);
  return entry->second = {.seconds = seconds,
                          .alone_seconds = seconds,
                          .noise = median_noise(samples),
                          .guessed_seconds = seconds * (sharing > 1 ? 1 : device_deviation / guess_deviation),
                          .guess = sharing > 1 ? "ranks that share a GPU take turns on it, and lose nothing more"
                                               : "a GPU does one thing at a time, and messages pass through the host"};
}

/// For a byte that a core reads from memory or writes to it. The busy cores share that of the regions that they are in.
double ComputePricer::memory_seconds(int busy_cores, int threads) const {
  const int ranks = std::max(busy_cores / threads, 1);
  const double regions = std::min<double>(1.0 * ranks * cluster_.regions_spanned(threads), cluster_.numa_regions());
  return std::max(cluster_.typical().core_seconds_per_byte,
                  busy_cores * cluster_.memory_seconds_per_byte().value * cluster_.numa_regions() / regions);
}

ComputePricer::UnitCost ComputePricer::typical_cost(std::string_view kind, double bytes, int busy_cores,
                                                    int threads) const {
  const Typical& typical = cluster_.typical();
  const auto copying = [&](int busy) {  // a copied byte is read and written, and a cache is four times as fast
    return 2 * std::lerp(typical.core_seconds_per_byte / 4, memory_seconds(busy, threads),
                         cluster_.missed_share(bytes, busy));
  };
  const bool copies = kind == copy_kind;
  const double seconds = copies ? copying(busy_cores) : typical.call_seconds;
  return {.seconds = seconds,
          .alone_seconds = copies ? copying(1) : seconds,
          .guessed_seconds = seconds,
          .guess = fmt::format("'{}' takes a typical time: the machine file has no cost for it", kind)};
}

/// Beyond the busy cores that were measured, the time that the kernel spends on memory grows as the cores share that.
ComputePricer::UnitCost ComputePricer::measured_cost(std::span<const ComputeSample> samples, double bytes,
                                                     int busy_cores, int threads) const {
  UnitCost cost{seconds_per_unit(samples, busy_cores, bytes), seconds_per_unit(samples, 1, bytes),
                median_noise(samples)};
  const int measured = most_busy(samples);
  if (busy_cores <= measured) return cost;
  double cached = cost.seconds;
  for (const ComputeSample& sample : samples) {
    if (sample.busy_cores == measured) cached = std::min(cached, sample.seconds_per_unit);
  }
  const double stalled = std::max(seconds_per_unit(samples, measured, HUGE_VAL) - cached, 0.0);
  const double before = memory_seconds(measured, 1);
  const double slowdown = before > 0 ? memory_seconds(busy_cores, threads) / before : 1;
  const double crowded = std::max(cost.seconds, cached + stalled * slowdown * cluster_.missed_share(bytes, busy_cores));
  const double doublings = std::log2(static_cast<double>(busy_cores) / measured);
  cost.guessed_seconds = crowded - cost.seconds + crowded * doublings * doubling_deviation / guess_deviation;
  cost.guess =
      fmt::format("beyond {} busy core(s), the most measured, a node's cores share {} memory bandwidth and caches",
                  measured, cluster_.memory_seconds_per_byte().source == Source::given ? "its" : "typical");
  cost.seconds = crowded;
  return cost;
}

/// Threads join in a tree. A cost that was typed as one number holds for any.
double ComputePricer::dispatch_seconds(int threads) const {
  const auto samples = machine_.compute_samples(dispatch_kind);
  if (samples.empty()) return cluster_.typical().dispatch_seconds * std::log2(threads);
  const int measured = most_busy(samples);
  const double depth = measured > 1 && threads > measured ? std::log(threads) / std::log(measured) : 1;
  return depth * seconds_per_unit(samples, threads, 0);
}

void ComputePricer::complete(int followed_ranks, Prediction& prediction) {
  double cores = 0;
  for (const Seat& seat : placement_) cores += seat.threads;
  if (all_work_ > 0) {
    const auto working = std::ranges::count_if(busiest_threads_work_, [](double own) { return own > 0; });
    const double followed = followed_ranks / static_cast<double>(placement_.size());
    const double excess = std::ranges::max(busiest_threads_work_) * cores * followed / all_work_ - 1;
    prediction.imbalance = excess > 1e-9 ? excess : 0;
    prediction.idle_ranks = static_cast<int>(std::lround(static_cast<double>(followed_ranks - working) / followed));
  }

  const auto stake = [&](double seconds, const std::string& assumption, double skew = 1) {
    doubts_.stake(Doubts::computation, assumption, seconds, skew);
  };
  doubts_.spend(Doubts::computation, all_seconds_);
  double crowding_seconds = 0;
  for (const auto& [key, cost] : units_) {
    crowding_seconds += cost.units * (cost.seconds - cost.alone_seconds);
    stake(cost.units * cost.guessed_seconds * guess_deviation, cost.guess);
    stake(cost.units * std::max(cost.seconds - cost.guessed_seconds, 0.0) *
              std::hypot(kernel_deviation, deviation_of(cost.noise)),
          "the cores keep the speed that they were measured with");
  }
  const double doublings = std::abs(std::log2(cores / static_cast<double>(options_.work_cores)));
  stake(shared_out_seconds_ * doubling_deviation * (1 + doublings),
        fmt::format("a core computes as fast as it did in a job of {} core(s), whatever it shares with others",
                    options_.work_cores));
  stake(stated_seconds_ * stated_deviation, "the computation takes the time that is stated for it");
  stake(numa_seconds_ * guess_deviation, "threads that span NUMA regions lose a typical share by it");
  if (machine_.compute_samples(dispatch_kind).empty())
    stake(dispatch_seconds_ * guess_deviation,
          "starting threads takes a typical time; a probe that has threads measures it");

  prediction.dispatch_seconds = share_of(dispatch_seconds_) * prediction.split.compute;
  prediction.numa_seconds = share_of(numa_seconds_) * prediction.split.compute;
  prediction.crowding_seconds = std::max(share_of(crowding_seconds), 0.0) * prediction.split.compute;
}

}  // namespace halocline::detail
