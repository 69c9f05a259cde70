#pragma once

#include "pricer.hpp"

namespace halocline::detail {

struct CollectiveCost {
  Mechanism mechanism = Mechanism::shared;  ///< The slowest that it uses.
  double seconds = 0;                       ///< From the last rank's arrival to the last one's departure.
};

/// Follows the usual algorithms of MPI libraries round by round, over the links between the group's ranks, and takes
/// the fastest.
CollectiveCost price_collective(const op::Collective& collective, Pricer& pricer);

}  // namespace halocline::detail
