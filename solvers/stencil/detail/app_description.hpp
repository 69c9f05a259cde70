#pragma once

#include <string>

#include "rounds.hpp"
#include "setting.hpp"

namespace halocline::stencil {

/// A file of the format halocline-app/1 for the job, whose steps each took a rank `core_seconds` on average, summed
/// over its threads and without its waits.
std::string describe_as_app(const Setting& setting, const Job& job, int depth, double core_seconds);

}  // namespace halocline::stencil
