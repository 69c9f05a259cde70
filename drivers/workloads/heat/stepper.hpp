#pragma once

#include <memory>
#include <vector>

#include <halocline/solvers/calibration.hpp>
#include <halocline/solvers/heat/solver.hpp>

namespace halocline::drivers {

/// A solver whose field the host can read and write between steps, wherever it lies.
template <int Dim>
class Stepper {
 public:
  virtual ~Stepper() = default;

  /// As it is now.
  [[nodiscard]] virtual Block<Dim> block() = 0;
  /// After writing to the block.
  virtual void commit() {}
  virtual void take_steps(Index steps) = 0;
  [[nodiscard]] virtual Traffic traffic() const = 0;
  [[nodiscard]] virtual std::vector<Connection> connections() const = 0;
};

template <int Dim>
std::unique_ptr<Stepper<Dim>> make_device_stepper(const Communicator& world, const heat::Problem& problem,
                                                  const Decomposition& decomposition, const heat::Tuning& tuning);

Calibration calibrate_heat_on_device(const std::vector<double>& working_set_bytes);

}  // namespace halocline::drivers
