#pragma once

// Packing belongs to the fields' memory space: a Carrier takes their bytes to and from the exchange engine.

#include <memory>
#include <optional>
#include <vector>

#include <halocline/comm/exchange.hpp>
#include <halocline/comm/halo_options.hpp>

#include "executor.hpp"
#include "field_kind.hpp"

namespace halocline::detail {

struct ChosenField {
  FieldKind* kind = nullptr;
  const TradeShares* shares = nullptr;  ///< By trade.
  // As its FieldRef has them:
  std::byte* data = nullptr;
  MoveRuns combine = nullptr;
  int argument = 0;
};

/// Which of a trade's two messages, as the forward exchange sees them.
using Way = Share TradeShares::*;

/// What the present exchange is of.
struct Step {
  std::vector<ChosenField> fields;
  /// Their order in a message: by falling alignment, so that all are aligned without padding.
  std::vector<const ChosenField*> in_order;
  std::optional<Reduction> reduction;  ///< Makes it a reverse exchange.
  Accumulate accumulate = nullptr;
  const Executor* executor = nullptr;  ///< Only during a call.
  bool reshaped = true;                ///< The fields' kinds or the depth are not the last step's.

  [[nodiscard]] std::size_t bytes(std::size_t trade, Way way) const {
    Index all = 0;
    for (const ChosenField& field : fields) all += (field.shares[trade].*way).bytes;
    return static_cast<std::size_t>(all);
  }

  [[nodiscard]] std::size_t most_moves() const {
    std::size_t count = 0;
    for (const ChosenField& field : fields) count += field.kind->most_moves();
    return count;
  }
};

class Carrier {
 public:
  virtual ~Carrier() = default;

  /// For the engine of every phase.
  [[nodiscard]] virtual ExchangeOptions engine_options(const HaloOptions& options) const = 0;
  /// The functions of a channel, without its peer and bytes.
  [[nodiscard]] virtual Channel channel(std::size_t trade, Way way) = 0;

  /// Before a step's first phase.
  virtual void begin() = 0;
  virtual void start(std::size_t phase, Exchange& engine) = 0;
  virtual void finish(std::size_t phase, Exchange& engine) = 0;
  /// After its last.
  virtual void end() {}
  /// Lets go of the memory that MPI may yet read.
  virtual void leak_buffers() {}

  /// Adds to the reason what happens to the bytes.
  virtual void explain(Connection& /*connection*/) const {}
};

// Both keep references to their arguments. `step` has all planned fields now, and `executor` is the plan's.
std::unique_ptr<Carrier> make_host_carrier(const Outline& outline, const Step& step);
std::unique_ptr<Carrier> make_device_carrier(const Outline& outline, const Step& step, const HaloOptions& options);

}  // namespace halocline::detail
