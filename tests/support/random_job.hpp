#pragma once

#include <halocline/comm/halo.hpp>

#include "support/helpers.hpp"
#include "support/world.hpp"

namespace halocline::test {

/// All ranks, on the nodes that they have or on more.
inline Communicator any_nodes(Dice& dice) {
  if (dice.coin()) return world();
  std::vector<int> nodes{1};
  for (int rank = 1; rank < world().size(); ++rank) ++(dice.below(3) == 0 ? nodes.emplace_back() : nodes.back());
  return world().with_emulated_nodes(nodes);
}

/// Any transport; the automatic one may mix the two.
inline HaloOptions any_options(Dice& dice) {
  Machine machine;
  machine.links[Mechanism::window].one_way.segments = {{0, 0, 1}};
  machine.links[Mechanism::shared].one_way.segments = {{0, static_cast<double>(dice.below(400)), 0}};
  return {.transport = static_cast<Transport>(dice.below(3)),
          .order = dice.below(3) == 0 ? HaloOrder::shifts : HaloOrder::together,
          .machine = machine};
}

}  // namespace halocline::test
