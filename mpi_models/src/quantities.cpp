#include <cmath>
#include <string_view>

#include <fmt/format.h>

#include <halocline/mpi_models/detail/quantities.hpp>

namespace halocline::detail {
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

}  // namespace halocline::detail
