#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "formats/checkpoint_file.hpp"
#include "workloads/context.hpp"

namespace halocline::drivers {

/// Takes a job through its steps, and keeps its state in the context's checkpoint file, if that names one. The state is
/// one array of doubles, so any layout can go on from it. All that is not const is collective.
class Checkpoints {
 public:
  struct Course {
    Json job;  ///< A checkpoint of another is refused.
    std::vector<Index> shape;
    std::string step_name;
    Index steps = 0;
    Index grain = 1;                       ///< The job can pause after so many steps at no cost.
    std::vector<std::string> inherited{};  ///< Members of `job` for which a checkpoint's value holds.
  };
  struct State {
    ArrayPart part;
    std::vector<double> history{};  ///< The same on every rank.
  };

  /// Throws InputError if the file could not be written, or is there and cannot be used.
  Checkpoints(const Context& context, Course course);

  [[nodiscard]] const Json& job() const { return course_.job; }
  /// The steps that an earlier run has taken.
  [[nodiscard]] Index resumed_from() const { return stored_ ? stored_->done : 0; }
  /// If there are any: fills the part, and gives the history.
  std::vector<double> restore(const ArrayPart& part);

  /// Has `advance(done, count)` take the other steps; it returns false, on every rank, to give up. Stores the `state`
  /// at intervals and at the end. After SIGTERM, or a signal that the caller has had noted, it does so at once, and
  /// throws AgreedError.
  void run(const std::function<bool(Index done, Index count)>& advance, const std::function<State()>& state);

  /// What `run` has spent on the file.
  [[nodiscard]] double storing_seconds() const { return storing_seconds_; }

 private:
  void check_same_job(const Checkpoint& stored) const;
  void store(Index done, const State& state);

  Context context_;
  Course course_;
  std::optional<StoredCheckpoint> stored_;
  double storing_seconds_ = 0;
};

}  // namespace halocline::drivers
