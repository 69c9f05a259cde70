#include <algorithm>
#include <utility>

#include <halocline/base/refusal.hpp>
#include <halocline/base/tables/column_names.hpp>
#include <halocline/base/text.hpp>

namespace halocline {
namespace {

std::string_view without_unit(std::string_view cell) {
  return cell.ends_with(')') || cell.ends_with(']') ? trim(cell.substr(0, cell.find_last_of("(["))) : cell;
}

}  // namespace

std::string_view column_name(std::string_view cell) {
  cell = trim(cell.substr(cell.starts_with('#') ? 1 : 0));
  return cell.substr(cell.starts_with('\'') && cell.find_first_of("=+-@") == 1 ? 1 : 0);
}

ColumnIndex::ColumnIndex(const std::vector<std::string>& header) {
  for (std::size_t column = 0; column < header.size(); ++column) {
    const std::string_view whole = column_name(header[column]);
    const std::string_view bare = without_unit(whole);
    const std::array keys{std::string(whole), std::string(bare), lower_case(whole), lower_case(bare)};
    for (std::size_t way = 0; way < keys.size(); ++way) ways_[way][keys[way]].push_back(column);
  }
}

std::vector<std::size_t> ColumnIndex::named(const std::string& name) const {
  for (std::size_t way = 0; way < ways_.size(); ++way) {
    const auto found = ways_[way].find(way < 2 ? name : lower_case(name));
    if (found != ways_[way].end()) return found->second;
  }
  return {};
}

std::vector<std::size_t> find_columns(const std::vector<std::string>& header, const std::vector<std::string>& names,
                                      const std::string& place) {
  const ColumnIndex index(header);
  const bool by_number = std::ranges::none_of(header, is_number);
  std::vector<const std::string*> taken_by(header.size());
  std::vector<std::size_t> columns;
  for (const std::string& name : names) {
    std::vector<std::size_t> found = index.named(name);
    const std::int64_t number = parse_integer(name).value_or(0);
    if (found.empty() && by_number && number >= 1 && number <= std::ssize(header)) found.push_back(number - 1);
    if (found.empty())
      reject("{}: there is no column '{}'; the nearest is '{:.40}'", place, name, nearest_word(name, header));
    if (found.size() > 1) {
      reject("{}: column {} ({}) and column {} ({}) could both be '{}'; rename or remove one", place, found[0] + 1,
             header[found[0]], found[1] + 1, header[found[1]], name);
    }
    if (const std::string* const other = std::exchange(taken_by[found[0]], &name))
      reject("{}: column {} ({}) cannot be both '{}' and '{}'", place, found[0] + 1, header[found[0]], *other, name);
    columns.push_back(found[0]);
  }
  return columns;
}

}  // namespace halocline
