#pragma once

// Quantities for people: three or four significant digits, and a unit to suit.

#include <string>

namespace halocline::detail {

std::string format_seconds(double seconds);
std::string format_bytes(double bytes);
std::string format_bandwidth(double bytes_per_second);

}  // namespace halocline::detail
