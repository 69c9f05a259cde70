#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <halocline/comm/communicator.hpp>
#include <halocline/mpi_models/halo_geometry.hpp>

namespace halocline {

/// All of an IndexMap that needs no Kokkos: who has which items. Copies are cheap.
class IndexLists {
 public:
  /// Collective. Ids are any integers, in any order. A rank may need an id twice, or one that it owns. Time and memory
  /// grow with the rank's own lists: no rank holds a table of all ids.
  /// Throws InputError, on all ranks, if an id is owned twice, or is needed but not owned.
  IndexLists(Communicator communicator, std::span<const Index> owned, std::span<const Index> needed);

  [[nodiscard]] const Communicator& communicator() const { return communicator_; }

  [[nodiscard]] Index owned_count() const { return tables_->owned_count; }
  /// The owned and the ghosts: a field's extent.
  [[nodiscard]] Index size() const { return std::ssize(ids()); }
  /// By local index.
  [[nodiscard]] std::span<const Index> ids() const { return {tables_->ids.data(), tables_->ids.size()}; }
  /// The lowest local index with this id, if there is one. Takes logarithmic time.
  [[nodiscard]] std::optional<Index> find(Index id) const;
  /// By rising rank.
  [[nodiscard]] const std::vector<IndexNeighbour>& neighbours() const { return tables_->neighbours; }

 private:
  struct Tables {
    Index owned_count = 0;
    std::vector<Index> ids;
    std::vector<Index> by_id;  ///< Local indices.
    std::vector<IndexNeighbour> neighbours;
  };

  Communicator communicator_;
  std::shared_ptr<const Tables> tables_;
};

}  // namespace halocline
