#include <cmath>
#include <string_view>

#include <fmt/format.h>

#include <halocline/base/quantities.hpp>

namespace halocline {
namespace {

std::string scaled(double value, double step, std::initializer_list<std::string_view> units) {
  const auto* unit = units.begin();
  for (; unit + 1 != units.end() && value >= step; ++unit) value /= step;
  return value >= 999.5 ? fmt::format("{:.0f} {}", value, *unit) : fmt::format("{:.3g} {}", value, *unit);
}

}  // namespace

std::string format_seconds(double seconds) {
  return seconds == 0 ? "0 s" : scaled(seconds * 1e12, 1000, {"ps", "ns", "us", "ms", "s"});
}

std::string format_bytes(double bytes) { return scaled(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB"}); }

std::string format_bandwidth(double bytes_per_second) {
  return std::isfinite(bytes_per_second) ? scaled(bytes_per_second / 1e6, 1000, {"MB/s", "GB/s", "TB/s"}) : "-";
}

std::string format_checksum(std::uint64_t bits) { return fmt::format("{:016x}", bits); }

std::string format_percentage(double fraction) { return fmt::format("{:.1f} %", 100 * fraction); }

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string format_error(double predicted, double measured) {
  const double percent = std::round(1000 * (predicted - measured) / measured) / 10;
  return fmt::format("{:+.1f} %", percent + 0.0);  // the sum turns -0 into 0
}

}  // namespace halocline
