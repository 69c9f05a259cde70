#pragma once

#include <optional>
#include <string_view>

namespace halocline::drivers {

// The size of a unit by any of its usual names, in any letter case.
std::optional<double> seconds_in(std::string_view unit);
std::optional<double> bytes_in(std::string_view unit);

}  // namespace halocline::drivers
