#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include <halocline/mpi_models/error.hpp>
#include <halocline/mpi_models/simulator.hpp>

#include "detail/out_of_step.hpp"
#include "detail/regions.hpp"
#include "detail/simulation.hpp"

namespace halocline {
namespace {

using namespace detail;  // NOLINT(google-build-using-namespace)

constexpr std::size_t operations_a_rank = 32;  // for what it takes to follow one at all

std::size_t operations_in(const Program& program) {
  std::size_t count = program.size();
  for (const Operation& operation : program) {
    if (const auto* const repeat = std::get_if<op::Repeat>(&operation)) count += operations_in(repeat->body);
  }
  return count;
}

/// The share of the ranks that there is time to follow.
double affordable_share(const Schedule& schedule) {
  if (!schedule.uniform) return 1;
  const std::size_t each = std::max(operations_in(schedule.program_of(schedule.ranks / 2)), operations_a_rank);
  return static_cast<double>(schedule.most_followed_operations) / static_cast<double>(each * schedule.ranks);
}

/// All ranks, or for a huge job whose ranks are alike, those of some regions from its first node to its last.
std::vector<int> ranks_to_follow(const Schedule& schedule, const Placement& placement) {
  constexpr int most_regions = 7;
  constexpr int least_nodes = 7;  // one, and its neighbours
  constexpr int nodes_a_region = 27;
  const int nodes = node_count(placement);
  const double share = affordable_share(schedule);
  if (share >= 1 || nodes <= least_nodes) {
    std::vector<int> all(schedule.ranks);
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  const int sampled = std::max(static_cast<int>(share * nodes / 4), least_nodes);
  std::vector<int> centres;
  if (sampled >= most_regions * nodes_a_region) centres = {0, nodes - 1};
  // By the golden ratio, to miss any period.
  for (int region = 1; std::ssize(centres) < std::clamp(sampled / nodes_a_region, 1, most_regions); ++region)
    centres.push_back(static_cast<int>(nodes * std::fmod(region * 0.618034, 1.0)));
  return ranks_around(centres, sampled, schedule, placement);
}

/// Where the whole job takes too long to follow flow by flow, as large a region as there is time for stands for it.
std::optional<double> loss_of(const PricedSchedule& whole, const Simulated& simulated, const Schedule& schedule,
                              const Placement& placement, const Machine& machine, const PredictionOptions& options) {
  constexpr double bearable_excess = 4;
  constexpr double least_link_use = 0.02;
  if (!whole.shares_links() || whole.busiest_link_seconds < least_link_use * simulated.slowest.now) return 0;
  if (excess_effort(whole) <= 1) return loss_out_of_step(whole, simulated.slowest.now);
  const int nodes = std::max(static_cast<int>((std::ranges::max(whole.nodes) + 1) / excess_effort(whole)), 2);
  const std::array centre{placement[whole.job_ranks[simulated.slowest_rank]].node};
  Pricer pricer(schedule, placement, machine, options);
  const PricedSchedule region = price_schedule(schedule, ranks_around(centre, nodes, schedule, placement), pricer);
  if (excess_effort(region) > bearable_excess) return std::nullopt;
  return loss_out_of_step(region, run_simulation(region, {.extrapolate = true}).slowest.now);
}

void add_seconds(double more, Prediction& prediction) {
  for (double* part : {&prediction.split.transfer[Mechanism::network], &prediction.split.waiting}) {
    const double taken = std::max(more, -*part);
    *part += taken;
    prediction.seconds += taken;
    more -= taken;
  }
}

void scale_traffic(double factor, Traffic& traffic) {
  for (auto& [messages, bytes] : traffic.values) {
    messages = static_cast<std::uint64_t>(std::round(static_cast<double>(messages) * factor));
    bytes = static_cast<std::uint64_t>(std::round(static_cast<double>(bytes) * factor));
  }
}

void take_one_of(std::int64_t repetitions, Prediction& prediction) {
  const double share = 1 / static_cast<double>(repetitions);
  for (double* seconds : {&prediction.seconds, &prediction.split.compute, &prediction.split.waiting}) *seconds *= share;
  for (const Mechanism mechanism : all_mechanisms) {
    prediction.split.transfer[mechanism] *= share;
    prediction.most_transfer[mechanism] *= share;
  }
  scale_traffic(share, prediction.traffic);
}

}  // namespace

Prediction simulate(const Schedule& schedule, const Placement& placement, const Machine& machine,
                    const PredictionOptions& options) {
  Pricer pricer(schedule, placement, machine, options);
  const PricedSchedule priced = price_schedule(schedule, ranks_to_follow(schedule, placement), pricer);
  Simulated simulated;
  try {
    simulated = run_simulation(priced, {.extrapolate = options.extrapolate});
  } catch (const Error&) {  // a program may rely on messages that a typical library would not buffer
    if (std::isinf(machine.typical.eager_bytes)) throw;
    Machine buffering = machine;
    buffering.typical.eager_bytes = HUGE_VAL;
    return simulate(schedule, placement, buffering, options);
  }
  Doubts& doubts = pricer.doubts();
  if (simulated.approximated) doubts.note("the later iterations keep the pace of the earlier");

  Prediction prediction{.seconds = simulated.slowest.now,
                        .split = simulated.slowest.split,
                        .traffic = priced.traffic,
                        .most_transfer = simulated.most_transfer};
  if (std::cmp_less(priced.ranks(), schedule.ranks)) {
    doubts.note(
        fmt::format("{} of the ranks stand for all, in the time and in the counts of messages", priced.ranks()));
    scale_traffic(schedule.ranks / static_cast<double>(priced.ranks()), prediction.traffic);
  }
  const auto loss = options.homogeneous ? 0 : loss_of(priced, simulated, schedule, placement, machine, options);
  if (loss) {
    add_seconds(*loss * prediction.seconds, prediction);
  } else {
    const double exposed = 1 - prediction.split.compute / prediction.seconds;
    doubts.add({"ranks that share a link keep in step", 0.05 * exposed, 0.3 * exposed});
  }
  const double waiting = schedule.waiting * (prediction.seconds - prediction.split.compute);
  prediction.split.waiting += waiting;
  prediction.seconds += waiting;
  if (schedule.repetitions > 1) take_one_of(schedule.repetitions, prediction);
  pricer.complete(static_cast<int>(priced.ranks()), prediction);
  return prediction;
}

}  // namespace halocline
