#include "report/estimate_text.hpp"

#include <fmt/format.h>

#include <halocline/base/quantities.hpp>
#include <halocline/base/text.hpp>

namespace halocline::drivers {
namespace {

bool is_wide(const Estimate& time) { return time.high_seconds - time.low_seconds > 0.04 * time.seconds; }

}  // namespace

double Estimate::rounded(double value) const {
  const int digits = is_wide(*this) ? 2 : 3;
  return parse_finite(fmt::format("{:.{}e}", value, digits - 1)).value_or(value);
}

std::string Estimate::time_text() const { return format_seconds(rounded(seconds)); }

std::string Estimate::range_text() const {
  if (low_seconds == high_seconds) return "";
  return fmt::format("{} to {}", format_seconds(rounded(low_seconds)), format_seconds(rounded(high_seconds)));
}

std::string Estimate::percentage(double fraction) const {
  return fmt::format("{:.{}f} %", 100 * fraction, is_wide(*this) ? 0 : 1);
}

}  // namespace halocline::drivers
