#include <algorithm>

#include <fmt/format.h>

#include <halocline/mpi_models/detail/text.hpp>

#include "formats/columns.hpp"

namespace halocline::drivers {
namespace {

std::string_view without_unit(std::string_view cell) {
  return cell.ends_with(')') || cell.ends_with(']') ? detail::trim(cell.substr(0, cell.find_last_of("(["))) : cell;
}

}  // namespace

std::string_view column_name(std::string_view cell) { return detail::trim(cell.substr(cell.starts_with('#') ? 1 : 0)); }

std::vector<std::size_t> match_column(const std::vector<std::string>& header, const std::string& name) {
  const std::string lower = detail::lower_case(name);
  std::array<std::vector<std::size_t>, 4> found;  // the best way first
  for (std::size_t column = 0; column < header.size(); ++column) {
    const std::string_view cell = column_name(header[column]);
    const std::string_view bare = without_unit(cell);
    const std::array fits{cell == name, bare == name, detail::lower_case(cell) == lower,
                          detail::lower_case(bare) == lower};
    if (const auto way = std::ranges::find(fits, true); way != fits.end()) found[way - fits.begin()].push_back(column);
  }
  const auto best = std::ranges::find_if(found, [](const auto& columns) { return !columns.empty(); });
  return best == found.end() ? found[0] : *best;
}

std::vector<std::size_t> find_columns(const std::vector<std::string>& header, const std::vector<std::string>& names,
                                      const std::string& place) {
  std::vector<std::size_t> columns;
  for (const std::string& name : names) {
    const std::vector<std::size_t> found = match_column(header, name);
    if (found.empty()) {
      throw InputError(fmt::format("{}: there is no column '{}'; the nearest is '{:.40}'", place, name,
                                   detail::nearest_word(name, header)));
    }
    if (found.size() > 1) {
      throw InputError(fmt::format("{}: column {} ({}) and column {} ({}) could both be '{}'; rename or remove one",
                                   place, found[0] + 1, header[found[0]], found[1] + 1, header[found[1]], name));
    }
    if (const auto taken = std::ranges::find(columns, found[0]); taken != columns.end()) {
      throw InputError(fmt::format("{}: column {} ({}) cannot be both '{}' and '{}'", place, found[0] + 1,
                                   header[found[0]], names[taken - columns.begin()], name));
    }
    columns.push_back(found[0]);
  }
  return columns;
}

}  // namespace halocline::drivers
