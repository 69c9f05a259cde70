#pragma once

#include <cmath>
#include <filesystem>
#include <string>
#include <vector>

#include <halocline/kernels/likelihood/events.hpp>

#include "problem.hpp"
#include "workloads/context.hpp"

namespace halocline::drivers::mlfit {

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
  likelihood::Events own;  ///< Without weights, if they are all 1.
  Census census;
  ModelFile file;  ///< Scaled to the events. Only generated events have a truth.
};

inline likelihood::Deal deal_of(const Communicator& world) { return {world.rank(), world.size()}; }

/// Collective. Rank 0 reads a batch at a time, and each rank keeps its own blocks.
Sample read_sample(const Context& context, const ModelFile& file, const Source& source);
/// The same census, by this process alone.
Census count_events(const ModelFile& file, const Source& source);

/// Collective. Yields are scaled so that they add up to the events asked for.
Sample generate_sample(const Context& context, const ModelFile& file, const Source& source);

/// Collective. As .npy if `path` ends so, and otherwise as CSV; either reads back with the same bits.
void save_events(const Context& context, const Sample& sample, const std::string& path);
/// Whether `save_events` has written the file.
bool holds_generated_events(const std::filesystem::path& path);

}  // namespace halocline::drivers::mlfit
