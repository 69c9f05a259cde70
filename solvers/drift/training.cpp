#include <cmath>

#include <halocline/base/statistics.hpp>
#include <halocline/kernels/perceptron/random.hpp>
#include <halocline/solvers/drift/training.hpp>

namespace halocline::drift {
namespace {

constexpr double first_rate = 0.1;

class Trainer {
 public:
  Trainer(const Problem& problem, double sse, Network network, TaskFarm& farm)
      : sse_(sse),
        farm_(farm),
        lesson_(lesson_for(problem.drift, network.state.task)),
        fitting_(shape_of(problem), lesson_.table, lesson_.targets,
                 network.weights.empty() ? initial_weights(shape_of(problem), problem.seed, network.state.task)
                                         : network.weights),
        state_(network.state) {}

  void train_until(Index epochs) {
    fitting_.train(sse_, epochs, state_.progress, [this] { farm_.progress(); });
  }

  void estimate(Index limit) {
    state_.epochs_to_go =
        fitting_.epochs_to(sse_, state_.progress.rate, static_cast<double>(limit - state_.progress.epochs));
  }

  Network finish() {
    state_.prediction = lesson_.offset + lesson_.spread * fitting_.predict(lesson_.question);
    if (!std::isfinite(state_.prediction + state_.progress.sse)) throw Error("its numbers overflowed");
    return {state_, fitting_.weights()};
  }

 private:
  double sse_;
  TaskFarm& farm_;
  Lesson lesson_;
  perceptron::Fitting fitting_;
  Network::State state_;
};

}  // namespace

Harvest train_all(const Problem& problem, const Level& level, TaskFarm& farm) {
  const Stopwatch watch;
  std::vector<Network> networks;
  for (Index task = 0; task < problem.drift.tasks(); ++task) networks.push_back({{task, {.rate = first_rate}}});

  Harvest harvest{.estimates = level.costs};
  std::vector<TaskOutcome<Network>> pilots;
  if (problem.needs_pilot(level)) {
    const auto try_out = [&](const Network& network) {
      Trainer trainer(problem, level.sse, network, farm);
      trainer.train_until(std::min(problem.pilot_epochs, problem.epochs));
      trainer.estimate(problem.epochs);
      return trainer.finish();
    };
    pilots = farm.run(networks, try_out, problem.options(FarmPolicy::dynamic));
    for (std::size_t task = 0; task < pilots.size(); ++task) {
      if (pilots[task].result) networks[task] = *pilots[task].result;
      harvest.estimates.push_back(networks[task].state.epochs_to_go);
    }
    harvest.pilot_seconds = watch.seconds();
  }

  const auto train = [&](const Network& network) {
    Trainer trainer(problem, level.sse, network, farm);
    trainer.train_until(problem.epochs);
    return trainer.finish();
  };
  harvest.tasks = farm.run(networks, train, problem.options(problem.policy, harvest.estimates));
  for (std::size_t task = 0; task < pilots.size(); ++task) {
    harvest.tasks[task].seconds += pilots[task].seconds;
    harvest.tasks[task].processor_seconds += pilots[task].processor_seconds;
  }
  harvest.seconds = watch.seconds();
  return harvest;
}

}  // namespace halocline::drift
