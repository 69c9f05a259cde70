#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include <halocline/comm/communicator.hpp>
#include <halocline/mpi_models/halo_geometry.hpp>

#include "detail/index_tables.hpp"
#include "detail/make_field.hpp"

namespace halocline {

/// Items with global ids, such as a mesh's vertices or particles, of which each rank owns some and needs copies of
/// others. Locally the owned come first and then the ghosts, each in the order given. Copies are cheap.
class IndexMap {
 public:
  /// Collective. Ids are any integers, in any order. A rank may need an id twice, or one that it owns. Time and memory
  /// grow with the rank's own lists: no rank holds a table of all ids.
  /// Throws InputError, on all ranks, if an id is owned twice, or is needed but not owned.
  IndexMap(Communicator communicator, std::span<const Index> owned, std::span<const Index> needed)
      : communicator_(std::move(communicator)),
        tables_(std::make_shared<detail::IndexTables>(communicator_, owned, needed)) {}

  template <std::ranges::input_range Ids>
    requires std::integral<std::ranges::range_value_t<Ids>> &&
             (!std::convertible_to<const Ids&, std::span<const Index>>)
  IndexMap(Communicator communicator, const Ids& owned, const Ids& needed)
      : IndexMap(std::move(communicator), std::vector<Index>(std::begin(owned), std::end(owned)),
                 std::vector<Index>(std::begin(needed), std::end(needed))) {}

  [[nodiscard]] const Communicator& communicator() const { return communicator_; }

  [[nodiscard]] Index owned_count() const { return tables_->owned_count; }
  /// The owned and the ghosts: a field's extent.
  [[nodiscard]] Index size() const { return std::ssize(ids()); }
  /// By local index.
  [[nodiscard]] std::span<const Index> ids() const { return {tables_->ids.data(), tables_->ids.size()}; }
  /// The lowest local index with this id, if there is one. Takes logarithmic time.
  [[nodiscard]] std::optional<Index> find(Index id) const { return tables_->find(id); }
  /// By rising rank.
  [[nodiscard]] const std::vector<IndexNeighbour>& neighbours() const { return tables_->neighbours; }

  /// A View of zeros for the owned and the ghosts, in the memory of `space`: an execution space instance, or a memory
  /// space. `Cell` is a scalar, or an array of them such as double[3].
  template <class Cell, class Layout = Kokkos::LayoutRight,
            detail::FieldSpace Space = Kokkos::DefaultHostExecutionSpace>
  [[nodiscard]] auto make_field(const std::string& label, const Space& space = {}) const {
    return detail::make_field<Cell, Layout>(space, label, std::array{size()});
  }

  /// The same with a last index for `components`.
  template <class Scalar, class Layout = Kokkos::LayoutRight,
            detail::FieldSpace Space = Kokkos::DefaultHostExecutionSpace>
  [[nodiscard]] auto make_field(const std::string& label, std::integral auto components,
                                const Space& space = {}) const {
    return detail::make_field<Scalar, Layout>(space, label, std::array{size(), static_cast<Index>(components)});
  }

  /// A Kokkos policy over the rank's own items.
  template <detail::ExecutionSpace Space = Kokkos::DefaultHostExecutionSpace>
  [[nodiscard]] auto owned(const Space& space = {}) const {
    return Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>(space, 0, owned_count());
  }

 private:
  Communicator communicator_;
  std::shared_ptr<const detail::IndexTables> tables_;
};

}  // namespace halocline
