#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <halocline/base/tables/table.hpp>
#include <halocline/base/text.hpp>

namespace halocline {
namespace {

std::optional<double> parse_grouped(std::string text, char decimal_mark) {
  for (auto minus = text.find("\u2212"); minus != std::string::npos; minus = text.find("\u2212"))
    text.replace(minus, 3, "-");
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
  return parse_finite(text);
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
      const std::string& cell = row.cells[columns[i].index];
      auto value = parse_number(cell, decimal_mark);
      if (!value && columns[i].is_gap != nullptr && columns[i].is_gap(cell)) value = NAN;
      reading.failed = columns[i];
      if (!value || (columns[i].whole && *value != std::floor(*value))) return reading;
      reading.values[i].push_back(*value);
    }
    ++reading.rows;
  }
  return reading;
}

Reading whole_or_refuse(const Table& table, Reading reading) {
  if (reading.rows == table.rows.size()) return reading;
  const TableRow& row = table.rows[reading.rows];
  const std::string& cell = row.cells[reading.failed.index];
  const std::string complaint =
      cell.empty()           ? "the value is missing"
      : reading.failed.whole ? fmt::format("'{:.40}' is not a whole number", cell)
      : is_number(cell)      ? fmt::format("'{:.40}' is not a number with the decimal mark of the other values", cell)
                             : fmt::format("'{:.40}' is not a number", cell);
  table.fail(row, reading.failed.index, complaint + std::string(reading.failed.advice));
}

char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

bool needs_mark(const std::string& cell, char mark) {
  return parse_number(cell, mark) && !parse_number(cell, other_mark(mark));
}

template <class Predicate>
bool any_cell(const Table& table, Predicate predicate) {
  return std::ranges::any_of(table.rows,
                             [&](const TableRow& row) { return std::ranges::any_of(row.cells, predicate); });
}

bool shows_mark(const Table& table, char mark) {
  return any_cell(table, [mark](const std::string& cell) { return needs_mark(cell, mark); });
}

[[noreturn]] void refuse_both_ways(const Table& table, const TableRow& row, std::size_t column, std::string_view cause,
                                   std::string_view option) {
  const std::string& cell = row.cells[column];
  table.fail(row, column,
             fmt::format("'{}' could mean {} or {}{}; {}", cell, parse_number(cell, '.').value_or(0),
                         parse_number(cell, ',').value_or(0), cause,
                         option.empty() ? "save the table with commas between cells and with decimal points"
                                        : fmt::format("give {0} point or {0} comma", option)));
}

/// For a cell that reads both ways, as 1.234 and 1,234 do. A point is safe in a file that is not from a land of
/// decimal commas, and either mark where other columns use it.
char settle_mark(const Table& table, const TableRow& row, std::size_t column, std::string_view option) {
  const char mark = row.cells[column].find(',') == std::string::npos ? '.' : ',';
  const bool semicolons = table.separator == ';' && table.header.cells.size() > 1;
  if (shows_mark(table, mark) || (mark == '.' && !semicolons && !shows_mark(table, ','))) return mark;
  refuse_both_ways(table, row, column, "", option);
}

/// One 5,28 must not turn the 5.279 above it into thousands. They are thousands if some number leaves no doubt that
/// the table groups them, or if they stand among whole numbers in the CSV that a spreadsheet writes with this mark.
void refuse_stray_mark(const Table& table, std::size_t column, DecimalMark& mark) {
  const char decimal = mark.known.value_or('.');
  const auto has = [](const std::string& cell, char sign) { return cell.find(sign) != std::string::npos; };
  const auto grouped = std::ranges::find_if(table.rows, [&](const TableRow& row) {
    return has(row.cells[column], other_mark(decimal)) && is_number(row.cells[column]);
  });
  if (grouped == table.rows.end()) return;
  const auto groups = [&](const std::string& cell) {
    return has(cell, other_mark(decimal)) && needs_mark(cell, decimal);
  };
  mark.may_be_stray = !any_cell(table, groups);
  if (!mark.may_be_stray) return;
  const auto fraction = std::ranges::find_if(
      table.rows, [&](const TableRow& row) { return has(row.cells[column], decimal) && is_number(row.cells[column]); });
  if (fraction == table.rows.end() && table.separator == (decimal == ',' ? ';' : ',')) return;
  const std::string beside =
      fraction == table.rows.end() ? "" : fmt::format(", as line {} has '{}'", fraction->line, fraction->cells[column]);
  refuse_both_ways(table, *grouped, column, ": the table has mixed decimal marks" + beside, mark.option);
}

/// Reads the rows both ways, and learns the mark if they show it.
Reading read_and_learn(const Table& table, const std::vector<NumberColumn>& columns, DecimalMark& mark) {
  Reading point = read_with(table, columns, '.');
  Reading comma = read_with(table, columns, ',');
  if (point.rows != comma.rows) mark.known = point.rows > comma.rows ? '.' : ',';
  const std::size_t rows = whole_or_refuse(table, mark.known == ',' ? comma : point).rows;
  for (std::size_t row = 0; row < rows && !mark.known; ++row) {
    for (std::size_t i = 0; i < columns.size() && !mark.known; ++i) {
      if (std::islessgreater(point.values[i][row], comma.values[i][row]))
        mark.known = settle_mark(table, table.rows[row], columns[i].index, mark.option);
    }
  }
  mark.may_be_stray = mark.known.has_value();
  return std::move(mark.known == ',' ? comma : point);
}

}  // namespace

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  if (decimal_mark == '.') {
    if (const auto plain = parse_finite(text)) return plain;
  } else if (std::array<char, 32> copy{}; text.size() <= copy.size() && text.find('.') == std::string_view::npos) {
    std::ranges::replace_copy(text, copy.begin(), decimal_mark, '.');
    if (const auto plain = parse_finite({copy.data(), text.size()})) return plain;
  }
  return parse_grouped(std::string(text), decimal_mark);
}

bool is_number(std::string_view text) { return parse_number(text, '.') || parse_number(text, ','); }

std::vector<std::vector<double>> read_numbers(const Table& table, const std::vector<NumberColumn>& columns,
                                              DecimalMark& mark) {
  Reading reading = mark.known ? whole_or_refuse(table, read_with(table, columns, *mark.known))
                               : read_and_learn(table, columns, mark);
  for (const NumberColumn& column : columns) {
    if (mark.may_be_stray && !column.whole) refuse_stray_mark(table, column.index, mark);
  }
  return std::move(reading.values);
}

}  // namespace halocline
