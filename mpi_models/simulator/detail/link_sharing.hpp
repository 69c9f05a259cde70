#pragma once

// Network messages that are under way together share the links at their ends equally, so the shortest ends first.
//
// Which messages those are is read from the schedule, not from the clocks: a round is all that a rank sends between two
// waits, and ranks are taken to send their n-th rounds together. That holds where they run the same program in step,
// and it keeps a message's price the same in every iteration. FlowNetwork shows what ranks that are out of step add.

#include <cstdint>
#include <span>
#include <vector>

namespace halocline::detail {

struct Flow {
  int from = 0;
  int to = 0;
  int round = 0;
  std::uint32_t step = 0;  ///< For the caller, as is `times`.
  double times = 1;
  double wire_seconds = 0;
  double node_seconds = 0;
  double late_seconds = 0;  ///< How long after its round's first message it is sent.
  double leaving_delay = 0;
  double entering_delay = 0;  ///< Only what other ranks' messages add; the receiver queues its own as they come.
};

/// Sets each flow's delays. `nodes` are by rank.
void share_links(std::vector<Flow>& flows, std::span<const int> nodes);

}  // namespace halocline::detail
