#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <halocline/base/tables/row_scanner.hpp>
#include <halocline/base/tables/text_file.hpp>
#include <halocline/base/text.hpp>
#include <halocline/mpi_models/error.hpp>

#include "farm.hpp"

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
  const std::string word = lower_case(cell);
  const bool numbered = word.find_first_of("0123456789") != std::string::npos;
  return word.empty() || word == "id" || word == "name" || word == "index" || word == "unnamed: 0" ||
         (!numbered && (word.starts_with("sensor") || word.starts_with("channel") || word.starts_with("serial")));
}

/// A row that has numbers heads the others if it begins as a header does, or has whole ones while they have fractions.
bool heads_with_times(const TableRow& row, const TableRow& below) {
  const auto whole = [](const TableRow& one) {
    return std::all_of(one.cells.begin() + 1, one.cells.end(),
                       [](const std::string& cell) { return parse_integer(cell); });
  };
  const bool varies =
      std::adjacent_find(row.cells.begin() + 1, row.cells.end(), std::not_equal_to()) != row.cells.end();
  const bool after_gap = row.cells[0].empty() && below.cells[0].empty();  // an empty first column
  return (heads_names(row.cells[0]) && !after_gap) ||
         (whole(row) && !whole(below) && (varies || row.cells.size() == 2));
}

/// Without a header, the table is given one.
Table find_values(const std::string& path) {
  const std::string text = read_text(path);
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
  const std::size_t width = std::min(first[0].cells.size(), first[1].cells.size());
  auto above = std::find_if(std::reverse_iterator(first), rows.rend(), [&](const TableRow& row) {
    if (is_comment(row)) return row.cells.size() == width && row.cells[0].size() > 1;
    return table.separator == ' ' ? row.cells.size() == width : row.cells.size() >= width;
  });
  if (heads_with_times(*first, first[1])) above = std::reverse_iterator(++first);
  const bool has_header = above != rows.rend();
  if (has_header) table.header = *above;
  if (has_header && table.header.cells[0].starts_with('#'))
    table.header.cells[0] = trim(table.header.cells[0].substr(1));
  for (std::size_t i = 0; !has_header && i < first->cells.size(); ++i) table.header.cells.emplace_back("unnamed");
  for (auto next = has_header ? above.base() : first; next != rows.end(); ++next) {
    if (TableRow row = *next; table.admit(row)) table.rows.push_back(std::move(row));
  }
  return table;
}

struct Columns {
  std::optional<std::size_t> names;
  std::vector<NumberColumn> values;
};

/// Empty columns, and those of text besides the names, are passed over.
Columns sort_columns(const Table& table) {
  Columns columns;
  for (std::size_t column = 0; column < table.header.cells.size(); ++column) {
    const auto count = [&](auto matches) {
      return std::ranges::count_if(table.rows, [&](const TableRow& row) { return matches(row.cells[column]); });
    };
    const auto filled = count([](const std::string& cell) { return !cell.empty(); });
    if (filled == 0) continue;
    const std::int64_t start = parse_integer(table.rows[0].cells[column]) == 0 ? 0 : 1;
    const auto in_turn =
        count([next = start](const std::string& cell) mutable { return parse_integer(cell) == next++; });
    const bool leads = !columns.names && columns.values.empty();
    const bool labels = leads && (in_turn == std::ssize(table.rows) || heads_names(table.header.cells[column]));
    const auto numbers = count(is_number);
    if (!labels && numbers > 0 && !(leads && 2 * numbers < filled)) {
      columns.values.push_back({column});
    } else if (!columns.names && (leads || heads_names(table.header.cells[column]))) {
      columns.names = column;
    }
  }
  return columns;
}

/// From the header, if most of it is numbers.
std::vector<double> times_of(const Table& table, const std::vector<NumberColumn>& columns, char mark) {
  const auto cell = [&](const NumberColumn& column) { return table.header.cells[column.index]; };
  const bool given = 2 * std::ranges::count_if(columns, is_number, cell) > std::ssize(columns);
  std::vector<double> times;
  for (const NumberColumn& column : columns) {
    const std::optional<double> time = given ? parse_number(cell(column), mark) : static_cast<double>(times.size());
    if (!time || (!times.empty() && *time <= times.back()))
      table.fail(table.header, column.index, "the header's times must be numbers that rise from left to right");
    times.push_back(*time);
  }
  return times;
}

void check_name(const Table& table, const TableRow& row, std::size_t column, std::set<std::string>& seen) {
  const std::string& name = row.cells[column];
  if (!seen.insert(name).second)
    table.fail(row, column, fmt::format("'{:.40}' has a row already; a sensor's calibrations go in one row", name));
  static const std::set<std::string> summaries{"total", "totals", "sum", "mean", "average"};
  if (summaries.contains(lower_case(name)))
    table.fail(row, column, fmt::format("'{}' is no sensor; remove that row", name));
}

}  // namespace

Drift read_drift(const std::string& path, std::optional<char> decimal_mark) {
  const Table table = find_values(path);
  const auto [names, columns] = sort_columns(table);
  if (std::ssize(table.rows) < min_sensors || std::ssize(table.rows) > max_sensors || columns.size() < 2 ||
      std::ssize(columns) > max_calibrations) {
    reject("{}: it has {} sensor(s) and {} calibration(s); it needs {} to {} rows of 2 to {} values", path,
           table.rows.size(), columns.size(), min_sensors, max_sensors, max_calibrations);
  }
  DecimalMark mark{decimal_mark, "--decimal"};
  const std::vector<std::vector<double>> by_calibration = read_numbers(table, columns, mark);

  Drift drift{.times = times_of(table, columns, mark.known.value_or('.'))};
  std::set<std::string> seen;
  for (const TableRow& row : table.rows) {
    const std::size_t sensor = drift.sensors.size();
    if (names) check_name(table, row, *names, seen);
    drift.sensors.push_back(names ? row.cells[*names] : std::to_string(sensor));
    std::vector<double>& values = drift.values.emplace_back();
    for (const std::vector<double>& column : by_calibration) values.push_back(column[sensor]);
  }
  return drift;
}

}  // namespace halocline::drivers::farm
