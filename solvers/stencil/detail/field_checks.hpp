#pragma once

#include "engine.hpp"

namespace halocline::stencil {

/// Collective. Throws InputError, on every rank, unless the fields suit the grid and their walls suit the update.
/// Returns whether on every rank they are packed, in the order of memory that the form has, and the steps may use
/// their ghosts.
template <class T>
bool check_fields(const Setting& setting, const Form& form, std::span<const Argument<T>> fields, bool reduces);

}  // namespace halocline::stencil
