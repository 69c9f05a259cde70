#pragma once

#include "pricer.hpp"

namespace halocline::detail {

struct CollectiveCost {
  Mechanism mechanism = Mechanism::shared;  ///< The slowest that it uses.
  double seconds = 0;                       ///< From the last rank's arrival to the last one's departure.
};

/// Follows the algorithms of MPI libraries round by round, over the links between the group's ranks, and takes the
/// fastest: Thakur, Rabenseifner and Gropp, Optimization of collective communication operations in MPICH (2005).
CollectiveCost price_collective(const op::Collective& collective, Pricer& pricer);

}  // namespace halocline::detail
