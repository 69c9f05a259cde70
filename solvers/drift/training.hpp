#pragma once

#include <halocline/comm/task_farm.hpp>
#include <halocline/kernels/perceptron/fitting.hpp>
#include <halocline/kernels/spaces.hpp>
#include <halocline/mpi_models/simulator.hpp>
#include <halocline/solvers/calibration.hpp>
#include <halocline/solvers/drift/problem.hpp>

namespace halocline::drift {

/// A task, and also its result. A fresh one is only its number.
struct Network {
  struct State {
    Index task = 0;
    perceptron::Progress progress{};
    double prediction = 0;
    double epochs_to_go = 0;  ///< A pilot's estimate.
  } state;
  perceptron::Weights weights{};
};

inline perceptron::Shape shape_of(const Problem& problem) {
  return {static_cast<int>(problem.drift.sensors.size()) - 1, static_cast<int>(problem.hidden)};
}

/// How one level went. Only rank 0 has the tasks.
struct Harvest {
  std::vector<TaskOutcome<Network>> tasks;  ///< Their times include the pilot's.
  std::vector<double> estimates;            ///< By which longest-first ordered them.
  double seconds = 0;
  double pilot_seconds = 0;
};

/// Collective.
Harvest train_all(const Problem& problem, const Level& level, TaskFarm& farm);

/// The real policy, on the epochs of an earlier run or else on assumed ones.
Schedule make_schedule(const Problem& problem, int ranks);

Calibration make_calibration();

}  // namespace halocline::drift

template <>
struct halocline::Codec<halocline::drift::Network> {
  using Network = drift::Network;

  static void write(const Network& network, std::string& bytes) {
    Codec<Network::State>::write(network.state, bytes);
    Codec<perceptron::Weights>::write(network.weights, bytes);
  }

  static Network read(std::string_view& bytes) {
    return {Codec<Network::State>::read(bytes), Codec<perceptron::Weights>::read(bytes)};
  }
};
