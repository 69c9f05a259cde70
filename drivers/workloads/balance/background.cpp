#include <algorithm>
#include <map>

#include <halocline/base/tables/row_scanner.hpp>
#include <halocline/base/tables/text_file.hpp>
#include <halocline/base/text.hpp>
#include <halocline/mpi_models/error.hpp>

#include "balance.hpp"

namespace halocline::drivers::balance {
namespace {

constexpr Index max_absent_loads = 10'000'000;  // each takes memory, but no room in the file

bool heads_rounds(const std::string& cell) {
  return cell.empty() || lower_case(cell) == "round" || lower_case(cell) == "period";
}

/// The number in a heading such as "rank 3".
std::optional<Index> rank_in(const std::string& cell) {
  const std::size_t digits = cell.find_first_of("0123456789");
  if (!lower_case(cell).starts_with("rank") || digits == std::string::npos) return std::nullopt;
  return parse_integer(cell.substr(digits));
}

bool has_numbers(const TableRow& row) {
  return !is_comment(row) && 2 * std::ranges::count_if(row.cells, is_number) >= std::ssize(row.cells);
}

/// From the first row of numbers on, by the separator that finds most numbers. A header names rounds or ranks.
Table find_numbers(const std::string& path) {
  const std::string text = read_text(path);
  std::vector<TableRow> rows;
  Table table{.file_name = path};
  std::ptrdiff_t most = 0;
  for (const char separator : table_separators) {
    std::vector<TableRow> split;
    std::ptrdiff_t numbers = 0;
    RowScanner scanner(text, separator);
    for (TableRow row; scanner.next(row); split.push_back(row))
      numbers += has_numbers(row) ? std::ranges::count_if(row.cells, is_number) : 0;
    if (numbers <= most) continue;
    most = numbers;
    table.separator = separator;
    rows = std::move(split);
    if (std::ranges::find_if(rows, has_numbers)->cells.size() > 1) break;  // a later one would cut at decimal commas
  }
  const auto first = std::ranges::find_if(rows, has_numbers);
  if (first == rows.end())
    throw InputError(path + ": found no loads; give a row for each period and a column for each rank");
  const auto heads = [&](const TableRow& row) {
    const auto known = [](const std::string& cell) {
      return heads_rounds(cell) || lower_case(cell).starts_with("rank");
    };
    return row.cells.size() >= first->cells.size() && !is_comment(row) && std::ranges::any_of(row.cells, known);
  };
  const auto header = std::find_if(std::reverse_iterator(first), rows.rend(), heads);
  table.header =
      header != rows.rend() ? *header : TableRow{.cells = std::vector<std::string>(first->cells.size(), "unnamed")};
  for (auto row = first; row != rows.end(); ++row) {
    if (table.admit(*row)) table.rows.push_back(*row);
  }
  return table;
}

/// A column under a heading of its own, without any number.
bool holds_remarks(const Table& table, std::size_t column) {
  const std::string& heading = table.header.cells[column];
  const auto numeric = [&](const TableRow& row) { return is_number(row.cells[column]); };
  return table.header.line > 0 && !rank_in(heading) && std::ranges::none_of(table.rows, numeric);
}

void check_range(const Table& table, std::size_t column, const std::vector<double>& values) {
  const auto bad = std::ranges::find_if(values, [](double value) { return value < 0 || value > 1e9; });
  if (bad != values.end()) table.fail(table.rows[bad - values.begin()], column, "a load is from 0 to 1e9");
}

void check_counting(const Table& table, std::size_t column, const std::vector<double>& values, double first) {
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (values[row] != first + static_cast<double>(row))
      table.fail(table.rows[row], column, "this column must count up, and ranks from 0");
  }
}

}  // namespace

chunks::Background read_background(const std::string& path) {
  const Table table = find_numbers(path);
  std::vector<NumberColumn> columns;
  for (std::size_t column = 0; column < table.header.cells.size(); ++column) {
    if (!holds_remarks(table, column)) columns.push_back({column});
  }
  DecimalMark mark;
  const std::vector<std::vector<double>> values = read_numbers(table, columns, mark);

  std::map<Index, std::size_t> column_of_rank;
  bool by_round = false;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::size_t column = columns[i].index;
    const std::string& heading = table.header.cells[column];
    const bool counts_ranks = lower_case(heading) == "rank";
    const bool counts = counts_ranks || heads_rounds(heading);
    by_round = by_round || (counts && !counts_ranks) || rank_in(heading);
    check_range(table, column, values[i]);
    if (counts) check_counting(table, column, values[i], counts_ranks ? 0 : values[i][0]);
    const Index rank = rank_in(heading).value_or(std::ssize(column_of_rank));
    if (!counts && (rank >= 1 << 22 || !column_of_rank.emplace(rank, i).second))
      table.fail(table.header, column, "that rank is out of range, or has a column already");
  }
  if (column_of_rank.size() == 1 && !by_round) return {{values[column_of_rank.begin()->second]}};
  const Index width = column_of_rank.empty() ? 0 : column_of_rank.rbegin()->first + 1;
  if ((width - std::ssize(column_of_rank)) * std::ssize(table.rows) > max_absent_loads)
    reject("{}: over {} loads lie between the ranks that it names", path, max_absent_loads);
  chunks::Background background{std::vector<std::vector<double>>(table.rows.size())};
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    for (const auto& [rank, column] : column_of_rank) {
      background.rows[row].resize(rank);
      background.rows[row].push_back(values[column][row]);
    }
  }
  return background;
}

}  // namespace halocline::drivers::balance
