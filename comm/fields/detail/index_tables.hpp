#pragma once

#include <optional>
#include <span>
#include <vector>

#include <halocline/comm/communicator.hpp>
#include <halocline/mpi_models/halo_geometry.hpp>

namespace halocline::detail {

/// What an IndexMap knows.
struct IndexTables {
  /// Collective.
  IndexTables(const Communicator& communicator, std::span<const Index> owned, std::span<const Index> needed);

  [[nodiscard]] std::optional<Index> find(Index id) const;

  Index owned_count = 0;
  std::vector<Index> ids;
  std::vector<Index> by_id;  ///< Local indices.
  std::vector<IndexNeighbour> neighbours;
};

}  // namespace halocline::detail
