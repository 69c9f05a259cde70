#pragma once

#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <halocline/comm/exchange.hpp>
#include <halocline/comm/halo_options.hpp>
#include <halocline/mpi_models/walls.hpp>

#include "executor.hpp"

namespace halocline::detail {

/// An Exchange for each phase. A step is: `open`, `choose` for each field, `begin`, and `end`. Where a function takes
/// an executor, null stands for the plan's.
class HaloPlan {
 public:
  /// Collective.
  HaloPlan(const Communicator& communicator, const Decomposition& decomposition, const HaloShape& shape,
           std::span<const FieldRef> fields, std::unique_ptr<const Executor> executor, const HaloOptions& options);
  HaloPlan(const Communicator& communicator, const std::vector<IndexNeighbour>& neighbours, Index items,
           std::span<const FieldRef> fields, std::unique_ptr<const Executor> executor, const HaloOptions& options);
  ~HaloPlan();

  void open(std::optional<Reduction> reduction, const Depth* depth);
  void choose(const FieldRef& field);
  /// Throws unless the conditions suit the field that was chosen last.
  void check(const WallNeeds& needs) const;
  /// In place of `open` and `choose`, for a step like the last: only says where the field of this number now is.
  void move(std::size_t number, std::byte* data);
  void begin(const Executor* executor, Accumulate accumulate);
  void advance();
  /// Runs the phases that are left.
  void end(const Executor* executor);
  /// Waits for all that the step has queued.
  void close();
  /// As Exchange::abandon.
  bool abandon(const Executor* executor);

  struct Walls {
    const Executor& executor;
    FieldPlace place;
    std::span<const Wall> walls;  ///< Until the next call.
  };
  [[nodiscard]] Walls walls(std::size_t field, const WallNeeds& needs, WallStage stage);
  [[nodiscard]] int dimensions() const;

  [[nodiscard]] Traffic traffic() const;
  [[nodiscard]] std::vector<Connection> connections() const;

 private:
  friend class SharedPlan;
  class State;
  std::unique_ptr<State> state_;
  int owners_ = 0;
};

/// As std::shared_ptr, for one thread. Two atomic operations would be a tenth of a small step.
class SharedPlan {
 public:
  SharedPlan() = default;
  explicit SharedPlan(HaloPlan* plan) : plan_(plan) { ++plan_->owners_; }
  SharedPlan(SharedPlan&& other) noexcept : plan_(std::exchange(other.plan_, nullptr)) {}
  SharedPlan& operator=(SharedPlan other) noexcept {
    std::swap(plan_, other.plan_);
    return *this;
  }
  ~SharedPlan() {
    if (plan_ != nullptr && --plan_->owners_ == 0) destroy(plan_);
  }

  [[nodiscard]] SharedPlan share() const { return SharedPlan(plan_); }
  explicit operator bool() const { return plan_ != nullptr; }
  HaloPlan& operator*() const { return *plan_; }
  HaloPlan* operator->() const { return plan_; }

 private:
  static void destroy(HaloPlan* plan);

  HaloPlan* plan_ = nullptr;
};

}  // namespace halocline::detail
