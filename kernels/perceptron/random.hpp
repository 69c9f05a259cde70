#pragma once

// Random numbers that depend only on the seed and on what they are for.

#include <array>
#include <cstdint>
#include <span>

#include <halocline/kernels/perceptron/perceptron.hpp>

namespace halocline::perceptron {

/// Uniform, with a variance of 1 for a hidden unit's input if the columns have that, and 1/3 for the output's.
Weights initial_weights(Shape shape, std::uint64_t seed, Index learner);

/// Draws each of `rows` from 0 up to their number.
void draw_bootstrap(std::uint64_t seed, Index learner, std::span<std::uint32_t> rows);

inline constexpr int friedman_inputs = 10;

/// Friedman's first problem: inputs uniform in (0, 1), then 10 sin(pi x1 x2) + 20 (x3 - 1/2)^2 + 10 x4 + 5 x5 plus
/// Gaussian noise of variance 1.
std::array<double, friedman_inputs + 1> friedman_row(std::uint64_t seed, Index row);

/// A sensor's drift at times 0, 1, ...: A (1 - exp(-t / T)) plus Gaussian noise of 0.002, with A uniform in (0.8, 1.2)
/// and T in (1.5, 3.5).
std::vector<double> saturating_drift(std::uint64_t seed, Index sensor, Index calibrations);

/// From a standard normal distribution.
double normal_draw(std::uint64_t seed, Index item);

}  // namespace halocline::perceptron
