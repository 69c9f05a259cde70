#include "formats/units.hpp"

#include <algorithm>
#include <initializer_list>

#include <halocline/mpi_models/detail/text.hpp>

namespace halocline::drivers {
namespace {

struct Unit {
  double size;
  std::string_view names;
};

std::optional<double> look_up(std::string_view name, std::initializer_list<Unit> units) {
  const std::string lower = detail::lower_case(name);
  for (const Unit& unit : units) {
    if (std::ranges::count(detail::words(unit.names), lower) > 0) return unit.size;
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> seconds_in(std::string_view unit) {
  // Micro is written with the micro sign, with mu, or with the micro sign in Latin-1 or Windows-1252.
  return look_up(unit,
                 {{1, "s sec secs second seconds"},
                  {1e-3, "ms msec msecs millisecond milliseconds"},
                  {1e-6, "us usec usecs microsecond microseconds \u00b5s \u00b5sec \u03bcs \u03bcsec \xb5s \xb5sec"},
                  {1e-9, "ns nsec nsecs nanosecond nanoseconds"}});
}

std::optional<double> bytes_in(std::string_view unit) {
  return look_up(unit, {{1, "b byte bytes nbytes"},
                        {1e3, "kb kbyte kbytes kilobytes"},
                        {0x1p10, "kib"},
                        {1e6, "mb mbyte mbytes megabytes"},
                        {0x1p20, "mib"}});
}

}  // namespace halocline::drivers
