#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include <halocline/mpi_models/detail/files.hpp>
#include <halocline/mpi_models/detail/text.hpp>
#include <halocline/mpi_models/error.hpp>

#include "farm/drift.hpp"
#include "formats/row_scanner.hpp"

namespace halocline::drivers::farm {
namespace {

using Rows = std::vector<TableRow>;

/// Whatever its first cell, and though some value may be faulty.
bool has_values(const TableRow& row) {
  const auto numbers = std::count_if(row.cells.begin() + 1, row.cells.end(), is_number);
  return numbers > 0 && 2 * numbers >= std::ssize(row.cells) - 1 && (!is_comment(row) || row.begins_quoted);
}

/// The rows, by the separator that finds most with values.
std::pair<char, Rows> split_rows(std::string_view text) {
  std::pair<char, Rows> best;
  std::ptrdiff_t most = 0;
  for (const char separator : table_separators) {
    Rows rows;
    RowScanner scanner(text, separator);
    for (TableRow row; scanner.next(row);) rows.push_back(row);
    if (const auto found = std::ranges::count_if(rows, has_values); found > most + most / 2) {
      most = found;
      best = {separator, std::move(rows)};
    }
  }
  return best;
}

/// Whether a header's first cell says that the column holds the sensors' names.
bool heads_names(std::string_view cell) {
  const std::string word = detail::lower_case(cell);
  const bool numbered = word.find_first_of("0123456789") != std::string::npos;
  return word.empty() || word == "id" || word == "name" || word == "index" || word == "unnamed: 0" ||
         (!numbered && (word.starts_with("sensor") || word.starts_with("channel") || word.starts_with("serial")));
}

/// The numbers of the cells from `first` on, if all are numbers and they rise.
std::vector<double> rising_numbers(const TableRow& row, std::size_t first, char mark) {
  std::vector<double> numbers;
  for (std::size_t i = first; i < row.cells.size(); ++i) {
    const std::optional<double> number = parse_number(row.cells[i], mark);
    if (!number || (!numbers.empty() && *number <= numbers.back())) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

/// A row that has numbers heads the others if it begins as a header does, or counts up while they have fractions.
bool heads_with_times(const TableRow& row, const TableRow& below) {
  const auto whole = [](const TableRow& one) {
    return std::all_of(one.cells.begin() + 1, one.cells.end(),
                       [](const std::string& cell) { return detail::parse_integer(cell); });
  };
  return heads_names(row.cells[0]) || (whole(row) && !whole(below) && !rising_numbers(row, 1, '.').empty());
}

/// Without a header, the table is given one of column numbers.
Table find_values(const std::string& path, bool& has_header) {
  const std::string text = detail::read_text(path);
  if (text.find('\0') != std::string::npos) throw InputError(path + ": this is not a text table; save it as CSV");
  const auto [separator, rows] = split_rows(text);
  const auto starts = [](const TableRow& a, const TableRow& b) {
    return has_values(a) && (has_values(b) || is_comment(b));
  };
  auto first = std::ranges::adjacent_find(rows, starts);
  if (first == rows.end())
    throw InputError(path +
                     ": found no table of numbers, with a row for each sensor and a column for each calibration");

  Table table{.file_name = path, .separator = separator, .has_text = true};
  auto above = std::find_if(std::reverse_iterator(first), rows.rend(), [&](const TableRow& row) {
    return row.cells.size() == first[1].cells.size() && (!is_comment(row) || row.cells[0].size() > 1);
  });
  if (heads_with_times(*first, first[1])) above = std::reverse_iterator(++first);
  has_header = above != rows.rend();
  if (has_header) table.header = *above;
  if (has_header && table.header.cells[0].starts_with('#'))
    table.header.cells[0] = detail::trim(table.header.cells[0].substr(1));
  for (std::size_t i = 0; !has_header && i < first->cells.size(); ++i) table.header.cells.emplace_back("unnamed");
  for (auto next = has_header ? above.base() : first; next != rows.end(); ++next) {
    if (TableRow row = *next; table.admit(row)) table.rows.push_back(std::move(row));
  }
  return table;
}

bool has_names(const Table& table) {
  const auto named = std::ranges::count_if(table.rows, [](const TableRow& row) { return !is_number(row.cells[0]); });
  bool counts = true;
  const auto start = detail::parse_integer(table.rows[0].cells[0]);
  for (std::int64_t i = 0; const TableRow& row : table.rows)
    counts = counts && (start == 0 || start == 1) && detail::parse_integer(row.cells[0]) == *start + i++;
  return 2 * named > std::ssize(table.rows) || counts || heads_names(table.header.cells[0]);
}

}  // namespace

Drift read_drift(const std::string& path, std::optional<char> decimal_mark) {
  bool has_header = false;
  const Table table = find_values(path, has_header);
  const std::size_t first = !table.rows.empty() && has_names(table) ? 1 : 0;
  std::vector<NumberColumn> columns;
  for (std::size_t column = first; column < table.header.cells.size(); ++column) columns.push_back({column});
  if (std::ssize(table.rows) < min_sensors || std::ssize(table.rows) > max_sensors || columns.size() < 2 ||
      std::ssize(columns) > max_calibrations) {
    throw InputError(
        fmt::format("{}: it has {} sensor(s) and {} calibration(s); it needs {} to {} rows of 2 to {} values", path,
                    table.rows.size(), columns.size(), min_sensors, max_sensors, max_calibrations));
  }
  DecimalMark mark{decimal_mark, "--decimal"};
  const std::vector<std::vector<double>> by_calibration = read_numbers(table, columns, mark);

  Drift drift{.times = rising_numbers(table.header, first, mark.known.value_or('.'))};
  if (drift.times.empty()) {
    drift.times.resize(columns.size());
    std::iota(drift.times.begin(), drift.times.end(), 0);
  }
  std::set<std::string> seen;
  for (const TableRow& row : table.rows) {
    const std::size_t sensor = drift.sensors.size();
    drift.sensors.push_back(first == 1 ? row.cells[0] : std::to_string(sensor));
    if (!seen.insert(drift.sensors.back()).second)
      table.fail(row, 0,
                 fmt::format("'{:.40}' has a row already; a sensor's calibrations go in one row", row.cells[0]));
    std::vector<double>& values = drift.values.emplace_back();
    for (const std::vector<double>& column : by_calibration) values.push_back(column[sensor]);
  }
  return drift;
}

}  // namespace halocline::drivers::farm
