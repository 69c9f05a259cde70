#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <halocline/mpi_models/detail/text.hpp>

#include "formats/table.hpp"

namespace halocline::drivers {
namespace {

/// Thousands may be grouped by the other of point and comma, by spaces or by apostrophes.
std::optional<double> parse_with(std::string text, char decimal_mark) {
  const std::string group_marks{decimal_mark == '.' ? ',' : '.', ' ', '\''};
  const std::size_t first = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  std::size_t end = std::min(text.find_first_of(std::string{decimal_mark, 'e', 'E'}), text.size());
  bool grouped = false;
  for (; end > first + 4 && group_marks.find(text[end - 4]) != std::string::npos; end -= 4) {
    text.erase(end - 4, 1);
    grouped = true;
  }
  if (grouped && (end > first + 3 || text[first] == '0')) return std::nullopt;
  if (text.find_first_of(group_marks) != std::string::npos) return std::nullopt;
  std::ranges::replace(text, decimal_mark, '.');
  return detail::parse_finite(text);
}

/// As many rows as one convention can read.
struct Reading {
  std::vector<std::vector<double>> values;  // by column
  std::size_t rows = 0;
  NumberColumn failed;
};

Reading read_with(const Table& table, const std::vector<NumberColumn>& columns, char decimal_mark) {
  Reading reading{.values = std::vector<std::vector<double>>(columns.size())};
  for (const TableRow& row : table.rows) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const auto value = parse_with(row.cells[columns[i].index], decimal_mark);
      reading.failed = columns[i];
      if (!value || (columns[i].whole && *value != std::floor(*value))) return reading;
      reading.values[i].push_back(*value);
    }
    ++reading.rows;
  }
  return reading;
}

}  // namespace

std::vector<std::vector<double>> read_numbers(const Table& table, const std::vector<NumberColumn>& columns) {
  const Reading point = read_with(table, columns, '.');
  const Reading comma = read_with(table, columns, ',');
  const Reading& further = comma.rows > point.rows ? comma : point;
  if (further.rows < table.rows.size()) {
    const TableRow& row = table.rows[further.rows];
    const std::string& cell = row.cells[further.failed.index];
    table.fail(row, further.failed.index,
               cell.empty() ? "the value is missing"
                            : fmt::format("'{:.40}' is not a {}number", cell, further.failed.whole ? "whole " : ""));
  }
  if (point.rows != comma.rows) return further.values;

  // Both fit, as with 1.234 and 1,234. Only a point, in a file that is not from a land of decimal commas, is safe.
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      const std::string& cell = table.rows[row].cells[columns[i].index];
      if (point.values[i][row] == comma.values[i][row] ||
          (table.separator != ';' && cell.find(',') == std::string::npos))
        continue;
      table.fail(
          table.rows[row], columns[i].index,
          fmt::format("'{}' could mean {} or {}; save the table with commas between cells and with decimal points",
                      cell, point.values[i][row], comma.values[i][row]));
    }
  }
  return point.values;
}

}  // namespace halocline::drivers
