#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <halocline/mpi_models/mechanism.hpp>

namespace halocline {

/// What a job asks the scheduler for.
struct Layout {
  int nodes = 1;
  int ranks_per_node = 1;
  int threads = 1;

  [[nodiscard]] int ranks() const { return nodes * ranks_per_node; }
  [[nodiscard]] std::int64_t cores() const { return std::int64_t{ranks()} * threads; }
  friend bool operator==(const Layout&, const Layout&) = default;
};

/// Reads NODESxRANKSxTHREADS. Throws InputError.
Layout parse_layout(std::string_view text);
std::string to_string(const Layout& layout);

/// Where one rank runs.
struct Seat {
  static constexpr int no_socket = -1;

  int node = 0;
  int socket = no_socket;  ///< Stays `no_socket` if the rank may run on several.
  int threads = 1;
};

/// Where each rank runs, by rank. Nodes are numbered from 0 without gaps.
using Placement = std::vector<Seat>;

/// Ranks in order, node by node, and dealt evenly to each node's sockets.
Placement place(const Layout& layout, int sockets_per_node = 1);

int node_count(const Placement& placement);

/// The mechanism between two different ranks.
Mechanism mechanism_between(const Seat& a, const Seat& b, Transport transport);

/// Two ranks that `mechanism` joins, the closest that there are, if it joins any.
std::optional<std::pair<int, int>> find_pair(const Placement& placement, Mechanism mechanism);

}  // namespace halocline
