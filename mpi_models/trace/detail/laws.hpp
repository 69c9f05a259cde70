#pragma once

// The plainest formula that gives what was recorded.

#include <span>

#include <halocline/mpi_models/axes.hpp>
#include <halocline/mpi_models/formula.hpp>

namespace halocline::trace {

struct Observation {
  app::Cut cut;
  double value = 0;
};

/// The formulas that are plausible for one kind of amount.
struct Laws {
  /// Terms, each of which gets a factor above 0.
  using Sum = std::vector<std::string>;

  double tolerance = 0;                 ///< A relative misfit that is taken for noise.
  std::vector<std::vector<Sum>> tiers;  ///< From the plainest on. A later one must fit much better to win.
  Sum bold{};                           ///< It would take noise too far, and so wins only if it is exact.
};

/// It passes through the last observation, from which predictions go on. Its origin lists them all.
app::Formula fit_law(std::span<const Observation> observations, const Laws& laws);

/// The laws of a series of recordings on a grid of so many dimensions.
struct LawBook {
  int dimensions = 1;
  bool weak = false;

  [[nodiscard]] Laws counts() const;
  /// Of a message across these axes. A short one is most likely a header.
  [[nodiscard]] Laws faces(Axes axes, bool is_short) const;
  /// Of a collective's part or any other message.
  [[nodiscard]] Laws parts(bool in_groups) const;
  /// Of one step. If their number grows with a power of the ranks, each may shrink faster than the work does.
  [[nodiscard]] Laws work(double growth_of_steps) const;
  [[nodiscard]] Laws set_up() const;
  [[nodiscard]] Laws imbalance(const app::Formula& work) const;
  [[nodiscard]] Laws waiting() const;
};

}  // namespace halocline::trace
