#pragma once

#include <span>
#include <vector>

#include "field_ref.hpp"

namespace halocline::detail {

/// Collective. Throws InputError, on all ranks, unless each field has `extents` cells and all ranks have the same kinds
/// of field. An `idle` rank has no cells, so any extents do.
/// Returns the layouts with one order of packing for all ranks.
std::vector<FieldLayout> agree_on_fields(const Communicator& communicator, std::span<const FieldRef> fields,
                                         std::span<const Index> extents, bool idle);

/// Throws Error, saying how `fields` differ from those `planned`.
[[noreturn]] void refuse_fields(std::span<const FieldRef> planned, std::span<const FieldRef> fields);

}  // namespace halocline::detail
