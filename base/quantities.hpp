#pragma once

// Quantities for people: three or four significant digits, and a unit to suit.

#include <cstdint>
#include <string>

namespace halocline {

std::string format_seconds(double seconds);
std::string format_bytes(double bytes);
std::string format_bandwidth(double bytes_per_second);

std::string format_percentage(double fraction);
/// How far `predicted` is from `measured`, as a signed percentage.
std::string format_error(double predicted, double measured);
std::string format_checksum(std::uint64_t bits);
/// As in "1 rank" and "2 ranks".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace halocline
