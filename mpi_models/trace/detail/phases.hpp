#pragma once

#include "census.hpp"
#include "laws.hpp"

namespace halocline::trace {

/// The phases of the last census, each with the laws that it follows through all of them.
std::vector<app::Phase> phases_of(std::span<const Census> censuses, const LawBook& laws);

}  // namespace halocline::trace
