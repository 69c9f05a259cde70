#include <algorithm>
#include <map>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
#include <halocline/base/text.hpp>
#include <halocline/mpi_models/placement.hpp>

namespace halocline {
namespace {

constexpr double max_ranks = 1 << 22;
constexpr std::int64_t max_threads = 1 << 16;

std::optional<std::pair<int, int>> find_message_pair(const Placement& placement, Mechanism mechanism) {
  std::map<std::pair<int, int>, int> first_on_socket;
  for (int rank = 0; rank < std::ssize(placement); ++rank) {
    const Seat& seat = placement[rank];
    for (const auto& [socket, other] : first_on_socket) {
      if (mechanism_between(placement[other], seat, Transport::message) == mechanism) return std::pair{other, rank};
    }
    first_on_socket.try_emplace({seat.node, seat.socket}, rank);
  }
  return std::nullopt;
}

}  // namespace

Layout parse_layout(std::string_view text) {
  const auto numbers = parse_extents(text);
  if (!numbers || numbers->size() != 3)
    reject("layout '{}' is not NODESxRANKSxTHREADS with each at least 1, such as 2x4x1", text);
  const auto& n = *numbers;
  if (static_cast<double>(n[0]) * static_cast<double>(n[1]) > max_ranks || n[2] > max_threads)
    reject("layout '{}' is past the limit of {} ranks of {} threads", text, max_ranks, max_threads);
  return {static_cast<int>(n[0]), static_cast<int>(n[1]), static_cast<int>(n[2])};
}

std::string to_string(const Layout& layout) {
  return fmt::format("{}x{}x{}", layout.nodes, layout.ranks_per_node, layout.threads);
}

Placement place(const Layout& layout, int sockets_per_node) {
  Placement placement;
  placement.reserve(layout.ranks());
  for (int node = 0; node < layout.nodes; ++node) {
    for (std::int64_t local = 0; local < layout.ranks_per_node; ++local) {
      const int socket = layout.ranks_per_node < sockets_per_node
                             ? Seat::no_socket
                             : static_cast<int>(local * sockets_per_node / layout.ranks_per_node);
      placement.push_back({.node = node, .socket = socket, .threads = layout.threads});
    }
  }
  return placement;
}

int node_count(const Placement& placement) {
  return placement.empty() ? 0 : std::ranges::max(placement, {}, &Seat::node).node + 1;
}

Mechanism mechanism_between(const Seat& a, const Seat& b, Transport transport) {
  if (a.node != b.node) return Mechanism::network;
  if (transport != Transport::message) return Mechanism::window;
  const bool apart = a.socket != Seat::no_socket && b.socket != Seat::no_socket && a.socket != b.socket;
  return apart ? Mechanism::cross_socket : Mechanism::shared;
}

std::optional<std::pair<int, int>> find_pair(const Placement& placement, Mechanism mechanism) {
  if (mechanism != Mechanism::window && mechanism != Mechanism::loopback)
    return find_message_pair(placement, mechanism);
  const auto near = find_message_pair(placement, Mechanism::shared);
  return near ? near : find_message_pair(placement, Mechanism::cross_socket);
}

}  // namespace halocline
