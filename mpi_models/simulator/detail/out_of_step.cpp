#include "out_of_step.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <halocline/mpi_models/error.hpp>

#include "simulation.hpp"

namespace halocline::detail {
namespace {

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

}  // namespace

double excess_effort(const PricedSchedule& schedule) {
  return std::max((schedule.single_sharing + first_iterations * schedule.repeated_sharing) / affordable_pairs,
                  first_iterations * static_cast<double>(schedule.steps.size()) / affordable_steps);
}

std::optional<double> loss_out_of_step(const PricedSchedule& schedule, double priced_seconds) {
  if (!schedule.shares_links() || priced_seconds <= 0) return 0;
  const double most_iterations =
      std::max<double>(affordable_steps / static_cast<double>(schedule.steps.size()), first_iterations);
  double more = 0;
  double next_effort_rate = 0;
  Trial last;
  try {
    for (auto iterations = first_iterations; static_cast<double>(iterations) <= most_iterations;
         iterations *= iterations_growth) {
      const Simulated priced = run_simulation(schedule, {.max_iterations = iterations});
      if (priced.link_seconds <= last.link_seconds) break;  // the last trial was the whole job
      if (next_effort_rate * priced.link_seconds > affordable_effort) break;
      FlowNetwork network(schedule.nodes);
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
    return std::nullopt;
  }
  return std::abs(more) > flow_accuracy * priced_seconds ? more / priced_seconds : 0;
}

}  // namespace halocline::detail
