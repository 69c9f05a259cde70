#include "field_checks.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>

#include "region.hpp"
#include "runtime/detail/communicator_state.hpp"

namespace halocline::detail {
namespace {

std::string crossed(std::span<const Index> numbers) { return joined(numbers, "x"); }

std::string describe(const FieldLayout& layout) {
  return fmt::format("{} elements of {} bytes{}, with strides of {} bytes",
                     crossed(std::span(layout.extents).first(layout.rank)), layout.element_bytes,
                     layout.components_first ? ", components first" : "",
                     crossed(std::span(layout.stride_bytes).first(layout.rank)));
}

/// What must be the same on all ranks.
std::string describe_cell(const FieldLayout& layout, int dimensions) {
  const auto components =
      std::span(layout.extents).subspan(layout.components_first ? 0 : dimensions, layout.rank - dimensions);
  if (components.empty()) return fmt::format("{} bytes", layout.element_bytes);
  return fmt::format("{} components{} of {} bytes", crossed(components), layout.components_first ? " (first)" : "",
                     layout.element_bytes);
}

/// Says which, if there are several.
std::string which(std::size_t field, std::size_t fields) {
  return fields == 1 ? "" : fmt::format("field {} of {}: ", field + 1, fields);
}

}  // namespace

std::vector<FieldLayout> agree_on_fields(const Communicator& communicator, std::span<const FieldRef> fields,
                                         std::span<const Index> extents, bool idle) {
  const auto dimensions = static_cast<int>(extents.size());
  std::vector<std::string> cells;
  communicator.agree([&] {
    for (const FieldRef& field : fields) {
      const FieldLayout& layout = field.layout;
      const auto own =
          std::span(layout.extents)
              .subspan(std::max(first_cell_axis(layout, dimensions), 0), std::min(layout.rank, dimensions));
      if (idle ? own.size() != extents.size() : !std::ranges::equal(own, extents)) {
        reject("{}rank {} has a field of {} cells, but with its ghosts it should have {}",
               which(cells.size(), fields.size()), communicator.rank(), crossed(own), crossed(extents));
      }
      cells.push_back(describe_cell(layout, dimensions));
    }
  });
  const std::string ours = joined(cells, "; ");
  const std::string roots = communicator.broadcast(ours);
  communicator.agree([&] {
    if (ours == roots) return;
    reject("the fields' cells hold [{}] on rank 0, but [{}] on rank {}", roots, ours, communicator.rank());
  });

  std::vector<std::int64_t> votes;
  std::vector<FieldLayout> layouts;
  for (const FieldRef& field : fields) votes.push_back(layouts.emplace_back(field.layout).first_axis_fastest ? 1 : 0);
  communicator.state().all.all_reduce(votes, Reduction::max);
  for (std::size_t i = 0; i < layouts.size(); ++i) layouts[i].first_axis_fastest = votes[i] != 0;
  return layouts;
}

void refuse_fields(std::span<const FieldRef> planned, std::span<const FieldRef> fields) {
  if (planned.size() != fields.size())
    throw Error(fmt::format("the halo was planned for {} field(s), and was given {}", planned.size(), fields.size()));
  const auto [expected, given] = std::ranges::mismatch(planned, fields, {}, &FieldRef::layout, &FieldRef::layout);
  throw Error(fmt::format("{}the halo was planned for {}; this field has {}",
                          which(given - fields.begin(), fields.size()), describe(expected->layout),
                          describe(given->layout)));
}

}  // namespace halocline::detail
