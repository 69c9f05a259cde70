#pragma once

#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include <halocline/comm/communicator.hpp>
#include <halocline/kernels/likelihood/events.hpp>
#include <halocline/kernels/spaces.hpp>
#include <halocline/solvers/likelihood/named_model.hpp>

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

  /// The weight that, on every event, would give the same variance. It is 1 without weights.
  [[nodiscard]] double typical_weight() const { return squared_weights / weights; }
  /// The number of events that, with weights of one size, would share the fit among them as evenly.
  [[nodiscard]] double sharing_events() const { return std::pow(weights - 2 * negative_weights, 2) / squared_weights; }
};

struct Sample {
  Events own;  ///< Without weights, if they are all 1.
  Census census;
  NamedModel model;  ///< Scaled to the events. Only generated events have a truth.
  std::vector<std::string> warnings{};
};

inline Deal deal_of(const Communicator& world) { return {world.rank(), world.size()}; }

/// Makes a sample of a stream of rows. Every rank is given all of them, and keeps those that `deal` gives it. A row has
/// the model's observables, and then its weight if that has a name. `source` names the rows in messages.
class Collector {
 public:
  Collector(const NamedModel& model, Deal deal, std::string source, std::string weight_name = "");
  ~Collector();

  /// Drops the rows that lie outside the model's ranges.
  void add(std::span<const double> rows);

  // At the end. They throw InputError if nothing can be fitted.
  [[nodiscard]] Census census() const;
  [[nodiscard]] Sample sample(const AnySpace& any_space) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Collective. Each rank gives its own rows of the observables, which a column of weights may follow. The sample is
/// that of all ranks' rows in order, however those are split.
Sample collect(const AnySpace& space, const Communicator& world, const NamedModel& model,
               const AnyMatrix<const double>& rows);

/// Collective. Draws from the truth values, with the yields scaled so that they add up to `events`. With `poisson`,
/// that is only the mean.
Sample generate_sample(const AnySpace& any_space, const Communicator& world, const NamedModel& model, Index events,
                       Index seed = 0, bool poisson = false);

}  // namespace halocline::likelihood
