#include <algorithm>
#include <cmath>

#include <halocline/mpi_models/error.hpp>
#include <halocline/mpi_models/simulator.hpp>

#include "detail/simulation.hpp"

namespace halocline {
namespace {

using namespace detail;  // NOLINT(google-build-using-namespace)

// Following flows gets a few tenths of a second, if that is enough for ranks to fall out of step.
constexpr double affordable_pairs = 1.5e5;
constexpr double affordable_steps = 2e6;
constexpr std::int64_t min_followed = 8;
constexpr std::int64_t max_followed = 32;

/// A schedule's prices take ranks to be in step. Those that are not leave links idle at times, and at others get in
/// each other's way. This follows the first iterations flow by flow, and takes the rest to differ from their prices as
/// much.
double seconds_out_of_step(const PricedSchedule& schedule, Pricer& pricer) {
  if (schedule.single_sharing + schedule.repeated_sharing == 0) return 0;
  const double affordable = std::min((affordable_pairs - schedule.single_sharing) / (schedule.repeated_sharing + 1),
                                     affordable_steps / static_cast<double>(schedule.steps.size()));
  const char* const unfollowed =
      "ranks that share a link keep in step; if links are the limit, the job may take longer";
  if (affordable < min_followed) {
    pricer.assume(unfollowed);
    return 0;
  }
  const std::int64_t iterations = std::min(static_cast<std::int64_t>(affordable), max_followed);
  std::vector<int> nodes(schedule.ranks());
  for (int rank = 0; rank < std::ssize(nodes); ++rank) nodes[rank] = pricer.node_of(rank);
  FlowNetwork network(nodes);
  try {
    const double priced = run_simulation(schedule, {.max_iterations = iterations}).slowest.now;
    const Simulated followed = run_simulation(schedule, {.max_iterations = iterations, .network = &network});
    const double difference = followed.slowest.now - priced;
    if (std::abs(difference) <= 0.01 * priced) return 0;  // the flows are no more exact than that
    return difference * schedule.link_seconds / followed.link_seconds;
  } catch (const Error&) {  // the ranks group the same messages into different repeats, which cannot be cut short
    pricer.assume(unfollowed);
    return 0;
  }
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
  double more = options.homogeneous ? 0 : seconds_out_of_step(priced, pricer);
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
