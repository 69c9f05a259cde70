#include <algorithm>
#include <cmath>
#include <utility>

#include <halocline/mpi_models/error.hpp>
#include <halocline/mpi_models/simulator.hpp>

#include "detail/simulation.hpp"

namespace halocline {
namespace {

using namespace detail;  // NOLINT(google-build-using-namespace)

// Following flows gets some tenths of a second.
constexpr double affordable_effort = 5e6;
constexpr double affordable_pairs = 1.5e5;  // in the first trial, whose effort nothing foretells
constexpr double affordable_steps = 2e6;
constexpr std::int64_t first_iterations = 8;
constexpr std::int64_t iterations_growth = 4;
constexpr double flow_accuracy = 0.01;

/// The first iterations of each repeat, followed flow by flow.
struct Trial {
  double link_seconds = 0;
  double more_seconds = 0;  // than their prices
  double effort_rate = 0;   // for a link second
};

/// A schedule's prices take ranks to be in step. Those that are not leave links idle at times, and at others get in
/// each other's way. That builds up, so this follows ever more iterations flow by flow, until the answer settles or the
/// effort is spent. The rest differ from their prices as much as the last that it added.
double seconds_out_of_step(const PricedSchedule& schedule, double priced_seconds, Pricer& pricer) {
  if (schedule.single_sharing + schedule.repeated_sharing == 0) return 0;
  const char* const unfollowed =
      "ranks that share a link keep in step; if links are the limit, the job may take longer";
  const double most_iterations = affordable_steps / static_cast<double>(schedule.steps.size());
  if (first_iterations > most_iterations ||
      schedule.single_sharing + first_iterations * schedule.repeated_sharing > affordable_pairs) {
    pricer.assume(unfollowed);
    return 0;
  }
  std::vector<int> nodes(schedule.ranks());
  for (int rank = 0; rank < std::ssize(nodes); ++rank) nodes[rank] = pricer.node_of(rank);

  double more = 0;
  double next_effort_rate = 0;
  Trial last;
  try {
    for (auto iterations = first_iterations; static_cast<double>(iterations) <= most_iterations;
         iterations *= iterations_growth) {
      const Simulated priced = run_simulation(schedule, {.max_iterations = iterations});
      if (priced.link_seconds <= last.link_seconds) break;  // the last trial was the whole job
      if (next_effort_rate * priced.link_seconds > affordable_effort) break;
      FlowNetwork network(nodes);
      const Simulated followed = run_simulation(schedule, {.max_iterations = iterations, .network = &network});
      const Trial trial{priced.link_seconds, followed.slowest.now - priced.slowest.now,
                        static_cast<double>(network.effort()) / priced.link_seconds};
      const double pace = (trial.more_seconds - last.more_seconds) / (trial.link_seconds - last.link_seconds);
      const double before =
          std::exchange(more, trial.more_seconds + pace * (schedule.link_seconds - trial.link_seconds));
      if (last.link_seconds > 0 && std::abs(more - before) <= flow_accuracy * priced_seconds) break;
      // Where messages pile up, each costs more to follow than the one before.
      next_effort_rate = trial.effort_rate * (last.link_seconds > 0 ? trial.effort_rate / last.effort_rate : 1);
      last = trial;
    }
  } catch (const Error&) {  // the ranks group the same messages into different repeats, which cannot be cut short
    pricer.assume(unfollowed);
    return 0;
  }
  return std::abs(more) > flow_accuracy * priced_seconds ? more : 0;
}

}  // namespace

Prediction simulate(const Schedule& schedule, const Placement& placement, const Machine& machine,
                    const PredictionOptions& options) {
  Pricer pricer(schedule, placement, machine, options);
  const PricedSchedule priced = price_schedule(schedule, pricer);
  const Simulated simulated = run_simulation(priced, {.extrapolate = options.extrapolate});
  if (simulated.approximated) pricer.assume("the later iterations keep the pace of the earlier");

  Prediction prediction{.seconds = simulated.slowest.now,
                        .split = simulated.slowest.split,
                        .traffic = priced.traffic,
                        .most_transfer = simulated.most_transfer};
  double more = options.homogeneous ? 0 : seconds_out_of_step(priced, prediction.seconds, pricer);
  for (double* part : {&prediction.split.transfer[Mechanism::network], &prediction.split.waiting}) {
    const double taken = std::max(more, -*part);
    *part += taken;
    prediction.seconds += taken;
    more -= taken;
  }
  pricer.complete(prediction);
  return prediction;
}

}  // namespace halocline
