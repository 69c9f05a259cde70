#pragma once

// Sensors' drift, and the task of predicting one sensor at one calibration from the others.

#include <string>
#include <vector>

#include <halocline/mpi_models/box.hpp>

namespace halocline::drift {

struct Drift {
  std::vector<std::string> sensors;
  std::vector<double> times;                ///< Of the calibrations.
  std::vector<std::vector<double>> values;  ///< By sensor and calibration.

  /// The tasks go sensor by sensor, through every calibration but the first.
  [[nodiscard]] Index tasks() const { return std::ssize(sensors) * (std::ssize(times) - 1); }
  [[nodiscard]] Index sensor_of(Index task) const { return task / (std::ssize(times) - 1); }
  [[nodiscard]] Index calibration_of(Index task) const { return task % (std::ssize(times) - 1) + 1; }
  [[nodiscard]] double truth(Index task) const { return values[sensor_of(task)][calibration_of(task)]; }
};

/// Sensors that saturate, each in its own way, with a little noise.
Drift generate_drift(Index sensors, Index calibrations, Index seed);

/// What one network learns from. A row has the other sensors' values, nearest first, and then the target's own value at
/// the calibration before. Nothing in it depends on the task's sensor from the task's calibration on.
struct Lesson {
  std::vector<double> table;
  std::vector<double> targets;
  std::vector<double> question;  ///< The row of the task's sensor.
  // The targets are the growth since the calibration before. The answer y to the question means offset + y * spread:
  double offset = 0;
  double spread = 1;
};

/// Throws Error if the values are too large to scale.
Lesson lesson_for(const Drift& drift, Index task);

/// From the sensor's own earlier values: their least-squares parabola, or with fewer than three a line or a constant.
double extrapolate(const Drift& drift, Index task);

}  // namespace halocline::drift
