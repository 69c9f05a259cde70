#include "field_checks.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>

#include "runtime/detail/communicator_state.hpp"

namespace halocline::detail {
namespace {

std::string crossed(std::span<const Index> numbers) { return joined(numbers, "x"); }

std::span<const Index> first_of(const FieldIndices& numbers, int count) { return std::span(numbers.data(), count); }

std::string describe(const FieldLayout& layout) {
  return fmt::format("{} elements of {} bytes{}{}, with strides of {} bytes",
                     crossed(first_of(layout.extents, layout.rank)), layout.element_bytes,
                     layout.on_device ? " on a device" : "", layout.components_first ? ", components first" : "",
                     crossed(first_of(layout.stride_bytes, layout.rank)));
}

/// The extents that are not components.
std::span<const Index> cells_of(const FieldLayout& layout, int dimensions) {
  return first_of(layout.extents, layout.rank)
      .subspan(std::max(layout.first_cell_axis(dimensions), 0), std::min(layout.rank, dimensions));
}

/// What must be the same on all ranks.
std::string describe_cell(const FieldLayout& layout, int dimensions) {
  const auto components =
      first_of(layout.extents, layout.rank).subspan(layout.components_first ? 0 : dimensions, layout.rank - dimensions);
  if (components.empty()) return fmt::format("{} bytes", layout.element_bytes);
  return fmt::format("{} components{} of {} bytes", crossed(components), layout.components_first ? " (first)" : "",
                     layout.element_bytes);
}

/// Says which, if there are several.
std::string which(std::size_t field, std::size_t fields) {
  return fields == 1 ? "" : fmt::format("field {} of {}: ", field + 1, fields);
}

/// Collective. Calls check(field, its extents), with the field's name at hand for a refusal.
template <class Check>
void check_each(const Communicator& communicator, std::span<const FieldRef> fields, int dimensions, Check check) {
  communicator.agree([&] {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const std::span<const Index> own = cells_of(fields[i].layout, dimensions);
      const std::string fault = check(i, own);
      refuse_if(!fault.empty(), "{}rank {} has a field of {} cells, but {}", which(i, fields.size()),
                communicator.rank(), crossed(own), fault);
    }
  });
}

void check_same_cells(const Communicator& communicator, std::span<const FieldRef> fields, int dimensions) {
  std::vector<std::string> cells;
  for (const FieldRef& field : fields) cells.push_back(describe_cell(field.layout, dimensions));
  const std::string ours = joined(cells, "; ");
  const std::string roots = communicator.broadcast(ours);
  communicator.agree([&] {
    if (ours == roots) return;
    reject("the fields' cells hold [{}] on rank 0, but [{}] on rank {}", roots, ours, communicator.rank());
  });
}

/// Collective. A field is staggered where it is on any rank. Messages follow the fields' own order, unless the ranks
/// differ in one of those; then all take C's. Either way, fields that are alike on a rank travel alike.
std::vector<AgreedField> vote(const Communicator& communicator, std::span<const FieldRef> fields,
                              const ExpectedCells& expected) {
  enum Motion : std::uint8_t { first_fastest = max_dimensions, last_fastest, motions };
  const auto dimensions = static_cast<int>(expected.extents.size());
  std::vector<std::int64_t> votes(fields.size() * motions);
  for (std::size_t i = 0; i < fields.size() && !expected.idle; ++i) {
    const FieldLayout& layout = fields[i].layout;
    for (int axis = 0; axis < dimensions; ++axis)
      votes[i * motions + axis] = cells_of(layout, dimensions)[axis] - expected.extents[axis];
    votes[i * motions + (layout.first_axis_fastest ? first_fastest : last_fastest)] = 1;
  }
  communicator.state().all.all_reduce(votes, Reduction::max);

  std::vector<AgreedField> agreed;
  bool at_odds = false;
  for (const FieldRef& field : fields) {
    const auto carried = [&, first = agreed.size() * motions](int motion) { return votes[first + motion] != 0; };
    at_odds = at_odds || (carried(first_fastest) && carried(last_fastest));
    agreed.push_back({field.layout, {carried(0), carried(1), carried(2)}, carried(first_fastest)});
  }
  for (AgreedField& field : agreed) field.first_axis_fastest = field.first_axis_fastest && !at_odds;
  return agreed;
}

}  // namespace

std::vector<AgreedField> agree_on_fields(const Communicator& communicator, std::span<const FieldRef> fields,
                                         const ExpectedCells& expected) {
  const auto dimensions = static_cast<int>(expected.extents.size());
  check_each(communicator, fields, dimensions, [&](std::size_t /*field*/, std::span<const Index> own) {
    const auto fits = [&](Index has, Index wanted) {
      return expected.idle || has == wanted || (expected.may_stagger && has == wanted + 1);
    };
    if (std::ranges::equal(own, expected.extents, fits)) return std::string();
    return fmt::format("with its ghosts it should have {}{}", crossed(expected.extents),
                       expected.may_stagger ? ", or one more along an axis where it is staggered" : "");
  });
  check_same_cells(communicator, fields, dimensions);

  std::vector<AgreedField> agreed = vote(communicator, fields, expected);
  check_each(communicator, fields, dimensions, [&](std::size_t field, std::span<const Index> own) {
    for (int axis = 0; axis < dimensions && !expected.idle; ++axis) {
      if (agreed[field].staggered[axis] && own[axis] == expected.extents[axis])
        return fmt::format("another rank's has one more than its cells and ghosts along axis {}", axis);
    }
    return std::string();
  });
  return agreed;
}

void refuse_layout(std::span<const FieldLayout> planned, const FieldLayout& given, std::size_t number) {
  std::vector<std::string> kinds;
  for (const FieldLayout& layout : planned) kinds.push_back(describe(layout));
  throw InputError(fmt::format("field {} has {}; the halo was planned for {}", number + 1, describe(given),
                               kinds.empty() ? "no fields" : joined(kinds, "; and for ")));
}

void refuse_count(const FieldLayout& given, int planned, std::size_t number) {
  throw InputError(
      fmt::format("field {} is one too many: the halo was planned for {} field(s) of {}; name each field of the "
                  "largest step when you make it",
                  number + 1, planned, describe(given)));
}

}  // namespace halocline::detail
