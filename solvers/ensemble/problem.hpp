#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

#include <halocline/kernels/perceptron/perceptron.hpp>

namespace halocline::ensemble {

enum class Precision : std::uint8_t { single, twice };

constexpr std::string_view name_of(Precision precision) { return precision == Precision::single ? "single" : "double"; }

/// Calls `body` with a number of that type.
template <class Body>
auto with_real(Precision precision, const Body& body) {
  return precision == Precision::single ? body(float{}) : body(double{});
}

/// A small batch's gradient is noisy.
inline double usual_learning_rate(Index batch) {
  return 0.1 * std::min(1.0, std::sqrt(static_cast<double>(batch) / 32));
}

/// A training run, but for the data's values.
struct Problem {
  Index train_rows = 0;
  Index test_rows = 0;
  perceptron::Shape shape{.hidden = 10};
  Index learners = 50;
  Index order = 1;    ///< Neighbours on each side.
  double eta = 0.95;  ///< The strength of their coupling; below 1 / order.
  Index epochs = 100;
  Index batch = 32;
  double learning_rate = 0.1;
  Precision precision = Precision::single;
  Index seed = 0;
  Index score_every = 10;         ///< Scoring the test rows takes as long as predicting for an epoch.
  std::optional<double> decay{};  ///< None if trials are to choose it.

  [[nodiscard]] Index real_bytes() const {
    return with_real(precision, [](auto real) { return Index{sizeof real}; });
  }
  /// Epochs count from 1, and the rates fall in a straight line through the second half. The loss curves more sharply
  /// along a layer with more inputs, so a wide one takes smaller steps.
  [[nodiscard]] perceptron::Rates rates_in(Index epoch) const {
    const double left = static_cast<double>(epochs - epoch + 1) / static_cast<double>(epochs);
    const double rate = learning_rate * std::min(1.0, 2 * left);
    return {.hidden = rate * std::min(1.0, 40.0 / shape.inputs), .output = rate * std::min(1.0, 10.0 / shape.hidden)};
  }
  [[nodiscard]] bool scores(Index epoch) const { return epoch % score_every == 0 || epoch == epochs; }
  [[nodiscard]] Index scored_epochs() const { return divide_up(epochs, score_every); }
};

/// Rows as the networks see them.
struct Examples {
  std::vector<double> inputs;  ///< Row after row.
  std::vector<double> targets;
};

}  // namespace halocline::ensemble
