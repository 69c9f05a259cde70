#pragma once

#include <cstdint>
#include <optional>

#include <halocline/mpi_models/machine.hpp>
#include <halocline/mpi_models/placement.hpp>

namespace halocline {

/// How two ranks of a node should exchange, and what the machine predicts for each way that it has a link for.
struct TransportChoice {
  Transport transport = Transport::window;
  std::optional<double> window_seconds;
  std::optional<double> message_seconds;
};

/// The cheaper of the links present; the window on a tie, or if there is neither. `bytes` is the larger of the two
/// directions' payloads, so that both ranks choose alike. Plans and predictions both follow this.
TransportChoice choose_transport(const Machine& machine, const Seat& a, const Seat& b, std::int64_t bytes);

}  // namespace halocline
