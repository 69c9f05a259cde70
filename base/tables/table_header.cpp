#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/refusal.hpp>
#include <halocline/base/tables/column_names.hpp>
#include <halocline/base/tables/heading.hpp>
#include <halocline/base/tables/table_header.hpp>
#include <halocline/base/text.hpp>

namespace halocline {
namespace {

constexpr int max_title_rows = 1000;
/// So many names are enough to tell the header, and keep the search short in a wide table.
constexpr std::size_t max_sought_names = 8;

/// A row that may be the header.
struct Candidate {
  TableStart start;
  std::size_t named = 0;    // how many of the wanted columns it has
  bool over_data = false;   // the next row has numbers in them
  bool over_alike = false;  // the next row has as many cells, and some number

  [[nodiscard]] auto merit() const {
    return std::tuple(named, over_data, over_alike, over_alike ? start.header.cells.size() : 0);
  }
};

/// With no cells if there is none.
TableRow next_uncommented(RowScanner scanner) {
  for (TableRow row; scanner.next(row);) {
    if (!is_comment(row)) return row;
  }
  return {};
}

Candidate assess(TableStart start, std::span<const std::string> names) {
  TableRow below;
  RowScanner(start.rest).next(below);
  allow_for_row_names(start.header, below, start.separator);
  const std::vector<std::string>& cells = start.header.cells;
  std::vector<std::size_t> columns;
  for (const ColumnIndex index(cells); const std::string& name : names) {
    if (const auto found = index.named(name); !found.empty()) columns.push_back(found[0]);
  }
  if (!columns.empty()) below = next_uncommented(start.rest);
  const auto has_number = [&](std::size_t column) {
    return column < below.cells.size() && is_number(below.cells[column]);
  };
  const bool over_alike = below.cells.size() == cells.size() && std::ranges::any_of(below.cells, is_number) &&
                          std::ranges::none_of(cells, is_number);
  return {std::move(start), columns.size(), !columns.empty() && std::ranges::all_of(columns, has_number), over_alike};
}

std::optional<Candidate> find_by_names(std::string_view text, std::span<const std::string> names) {
  std::optional<Candidate> best;
  for (const char separator : table_separators) {
    RowScanner scanner(text, separator);
    TableRow row;
    for (int rows = 0; rows < max_title_rows && scanner.next(row); ++rows) {
      Candidate candidate = assess({separator, row, scanner}, names);
      // Nothing is skipped to reach a header that a joined file repeats, even if the rows under the first are faulty.
      if (best && best->named == names.size() && best->start.header.cells == candidate.start.header.cells) continue;
      if (candidate.named == names.size() && candidate.over_data) return candidate;
      if (!best || candidate.merit() > best->merit()) best = std::move(candidate);
    }
  }
  return best;
}

/// How many columns have a number in both rows.
std::size_t numbers_in_both(const TableRow& row, const TableRow& below) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < std::min(row.cells.size(), below.cells.size()); ++i)
    count += is_number(row.cells[i]) && is_number(below.cells[i]) ? 1 : 0;
  return count;
}

/// Whether a row with numbers names the columns all the same. It counts them as pandas does; or it has the wanted
/// names, and they cannot be values: they count up, are too large for columns' numbers, as years are, or stand beside a
/// word.
bool is_numeric_header(const TableRow& row, const TableRow& below, std::span<const std::string> names) {
  std::vector<std::int64_t> numbers;
  bool word_over_number = false;
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    const std::string& cell = row.cells[i];
    if (const auto number = parse_integer(cell)) numbers.push_back(*number);
    const bool word = !is_number(cell) && Heading(cell).is_other_than("na nan n a null none inf");
    word_over_number = word_over_number || (word && i < below.cells.size() && is_number(below.cells[i]));
  }
  const auto is_there = [&](const std::string& name) { return std::ranges::count(row.cells, name) > 0; };
  const auto is_beyond = [&](const std::string& name) { return parse_integer(name) > std::ssize(row.cells); };
  const auto skips = [](std::int64_t one, std::int64_t next) { return next <= one || next - 1 != one; };
  const bool counts = numbers.size() + (row.cells[0].empty() ? 1 : 0) == row.cells.size() &&
                      std::ranges::adjacent_find(numbers, skips) == numbers.end();
  if (counts && numbers[0] == 0) return true;
  return std::ranges::all_of(names, is_there) && (counts || word_over_number || std::ranges::any_of(names, is_beyond));
}

/// `first` is the first row with values, between `above` and `below`. It is the header, or under it, or there is none.
TableStart start_at(TableStart above, const TableStart& first, const TableRow& below,
                    std::span<const std::string> names) {
  const std::size_t columns = std::max(first.header.cells.size(), below.cells.size());
  allow_for_row_names(above.header, first.header, above.separator);
  if (above.header.cells.size() == columns && !is_comment(above.header)) return above;
  if (is_numeric_header(first.header, below, names)) return first;
  if (above.header.cells.size() == columns) return above;
  above.header = {};
  for (std::size_t column = 1; column <= columns; ++column) above.header.cells.push_back(std::to_string(column));
  return above;
}

/// For names that any row of values could hold too. The table begins where numbers first stand above numbers.
std::optional<TableStart> find_by_values(std::string_view text, std::span<const std::string> names) {
  std::optional<TableStart> best;
  std::size_t most = 0;
  for (const char separator : table_separators) {
    RowScanner scanner(text, separator);
    TableStart above{separator, {}, scanner};
    TableRow row;
    for (int rows = 0; rows < max_title_rows && scanner.next(row); ++rows) {
      const bool has_values = !is_comment(row) && std::ranges::any_of(row.cells, is_number);
      const TableRow below = has_values ? next_uncommented(scanner) : TableRow{};
      const std::size_t numbers = numbers_in_both(row, has_values && below.cells.empty() ? row : below);
      if (numbers == 0) {
        if (!is_comment(row) || above.header.cells.empty() || is_comment(above.header))
          above = {separator, row, scanner};
        continue;
      }
      if (numbers <= std::exchange(most, std::max(most, numbers))) break;
      best = start_at(above, {separator, row, scanner}, below, names);
      break;
    }
  }
  return best;
}

}  // namespace

TableStart find_header(std::string_view text, const std::vector<std::string>& names, const std::string& path) {
  const auto sought = std::span(names).first(std::min(names.size(), max_sought_names));
  if (std::ranges::all_of(names, [](const std::string& name) { return parse_integer(name).has_value(); })) {
    if (const std::optional<TableStart> start = find_by_values(text, sought)) return *start;
  }
  const std::optional<Candidate> best = find_by_names(text, sought);
  if (!best) throw InputError(path + ": the file is empty");
  if (best->named == 0 && !best->over_alike) {
    reject("{}:{}: found no header; a line above the values must name the columns: {}", path, best->start.header.line,
           fmt::join(sought, ", "));
  }
  return best->start;
}

}  // namespace halocline
