#include <halocline/mpi_models/transport_choice.hpp>

namespace halocline {

TransportChoice choose_transport(const Machine& machine, const Seat& a, const Seat& b, std::int64_t bytes) {
  const Link* const window = machine.link_for(Mechanism::window);
  const Link* const message = machine.link_for(mechanism_between(a, b, Transport::message));
  // An exchange costs more than half a ping-pong, so one is never compared with the other.
  const bool exchanges = (window == nullptr || window->exchange) && (message == nullptr || message->exchange);
  const auto seconds = [&](const Link* link) {
    return link == nullptr ? std::nullopt : std::optional((exchanges ? *link->exchange : link->one_way).seconds(bytes));
  };
  TransportChoice choice{.window_seconds = seconds(window), .message_seconds = seconds(message)};
  if (message != nullptr && (window == nullptr || choice.message_seconds < choice.window_seconds))
    choice.transport = Transport::message;
  return choice;
}

}  // namespace halocline
