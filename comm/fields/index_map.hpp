#pragma once

#include <concepts>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include <halocline/comm/index_lists.hpp>

#include "detail/make_field.hpp"

namespace halocline {

/// Items with global ids, such as a mesh's vertices or particles, of which each rank owns some and needs copies of
/// others. Locally the owned come first and then the ghosts, each in the order given. Copies are cheap.
class IndexMap : public IndexLists {
 public:
  using IndexLists::IndexLists;

  template <std::ranges::input_range Ids>
    requires std::integral<std::ranges::range_value_t<Ids>> &&
             (!std::convertible_to<const Ids&, std::span<const Index>>)
  IndexMap(Communicator communicator, const Ids& owned, const Ids& needed)
      : IndexLists(std::move(communicator), std::vector<Index>(std::begin(owned), std::end(owned)),
                   std::vector<Index>(std::begin(needed), std::end(needed))) {}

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
};

}  // namespace halocline
