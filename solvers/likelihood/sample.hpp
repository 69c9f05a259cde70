#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <halocline/kernels/likelihood/binned.hpp>
#include <halocline/solvers/likelihood/named_model.hpp>
#include <halocline/solvers/likelihood/team.hpp>

namespace halocline::likelihood {

/// What all ranks' events add up to.
struct Census {
  Index events = 0;
  Index dropped = 0;  ///< For lying outside a range.
  double weights = 0;
  double squared_weights = 0;
  bool equal_weights = true;
  double negative_weights = 0;  ///< Their sum.
  double weight_tail = 0;       ///< As `WeightTail` measures it.

  static Census of_count(double events) { return {std::llround(events), 0, events, events}; }

  /// The weight that, on every event, would give the same variance. It is 1 without weights.
  [[nodiscard]] double typical_weight() const { return squared_weights / weights; }
  /// The number of events that, with weights of one size, would share the fit among them as evenly.
  [[nodiscard]] double sharing_events() const { return std::pow(weights - 2 * negative_weights, 2) / squared_weights; }
};

/// Events or a histogram.
struct Sample {
  Events own{};                          ///< Without weights, if they are all 1.
  std::optional<Histogram> histogram{};  ///< Whole, on every rank.
  Census census{};
  std::vector<std::string> warnings{};
};

/// A model and all its samples.
struct Dataset {
  NamedModel model;  ///< Scaled to the events. Only for generated events have free parameters a truth.
  std::vector<Sample> samples;

  /// For samples that were not generated.
  static Dataset observed(const NamedModel& model, std::vector<Sample> samples);

  /// Only the counts and the sums.
  [[nodiscard]] Census census() const;
  [[nodiscard]] bool weighted() const;
};

/// What follows the observables in a row.
struct LastColumn {
  enum class Kind : std::uint8_t { none, weights, counts };

  Kind kind = Kind::none;
  std::string name{};
};

/// Makes a sample of a stream of rows. Every rank is given all of them, and keeps those that `deal` gives it. Rows with
/// counts are a histogram's bins, each at its centre or its lower edge; so are rows with weights that plainly are.
/// `source` names the rows in messages.
class Collector {
 public:
  Collector(const SampleModel& model, Deal deal, std::string source, LastColumn last = {});
  ~Collector();

  /// Drops the rows that lie outside the model's ranges.
  void add(std::span<const double> rows);
  /// At the end. Throws InputError if nothing can be fitted.
  [[nodiscard]] Sample sample(const Team& team) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A rank's own part of a sample. Rows of the observables, which a column of weights may follow, stand for all ranks'
/// rows in order, however those are split. Histograms have the same edges on all ranks, and are added; they may reach
/// beyond the ranges, if those end on edges.
using Observed = std::variant<AnyMatrix<const double>, Histogram>;

/// Collective. `own` has a part for each sample of the model.
Dataset collect(const AnySpace& space, const Communicator& world, const NamedModel& model,
                const std::vector<Observed>& own);

}  // namespace halocline::likelihood
