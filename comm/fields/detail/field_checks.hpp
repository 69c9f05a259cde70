#pragma once

#include <span>
#include <vector>

#include <halocline/comm/communicator.hpp>
#include <halocline/mpi_models/decomposition.hpp>

#include "field_layout.hpp"

namespace halocline::detail {

/// What a rank's fields should have.
struct ExpectedCells {
  std::span<const Index> extents;
  bool idle = false;         ///< The rank has no cells, so any extents do.
  bool may_stagger = false;  ///< One more along any axis does too, if all ranks have it.
};

struct AgreedField {
  FieldLayout layout;
  // The same on all ranks:
  PerAxis<bool> staggered;
  bool first_axis_fastest = false;  ///< In a message.
};

/// Collective. Throws InputError, on all ranks, unless each field is as expected and all ranks have the same kinds of
/// field.
std::vector<AgreedField> agree_on_fields(const Communicator& communicator, std::span<const FieldRef> fields,
                                         const ExpectedCells& expected);

// These throw Error, for the field with this `number` among those of a step.
[[noreturn]] void refuse_layout(std::span<const FieldLayout> planned, const FieldLayout& given, std::size_t number);
[[noreturn]] void refuse_count(const FieldLayout& given, int planned, std::size_t number);

}  // namespace halocline::detail
