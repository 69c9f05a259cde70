#include "balance/background.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include <halocline/mpi_models/detail/files.hpp>
#include <halocline/mpi_models/detail/text.hpp>
#include <halocline/mpi_models/error.hpp>

#include "formats/row_scanner.hpp"

namespace halocline::drivers::balance {
namespace {

bool has_numbers(const TableRow& row) {
  return !is_comment(row) && 2 * std::ranges::count_if(row.cells, is_number) >= std::ssize(row.cells);
}

/// From the first row of numbers on, by the separator that finds most numbers. Any row just above is the header.
Table find_numbers(const std::string& path) {
  const std::string text = detail::read_text(path);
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
  const bool headed = first != rows.begin() && first[-1].cells.size() >= first->cells.size() &&
                      !is_comment(first[-1]) &&
                      (table.separator != ' ' || first[-1].cells.size() == first->cells.size());
  table.header = headed ? first[-1] : TableRow{.cells = std::vector<std::string>(first->cells.size(), "unnamed")};
  for (auto row = first; row != rows.end(); ++row) {
    if (table.admit(*row)) table.rows.push_back(*row);
  }
  return table;
}

}  // namespace

Background random_walk(Index seed, Index periods) {
  constexpr int loaded_ranks = 16;
  std::mt19937_64 engine(seed);
  const auto uniform = [&] { return static_cast<double>(engine() >> 11) * 0x1p-53; };
  std::vector<double> loads(loaded_ranks);
  for (double& load : loads) load = 2 * uniform();
  Background walk;
  while (std::ssize(walk.rows) < periods) {
    walk.rows.push_back(loads);
    for (double& load : loads) load = std::abs(load + 0.2 * (2 * uniform() - 1));
  }
  return walk;
}

Background read_background(const std::string& path) {
  const Table table = find_numbers(path);
  const std::string corner = detail::lower_case(table.header.cells[0]);
  const bool by_rank = corner == "rank" && table.header.cells.size() == 2;
  const bool numbered = by_rank || corner.empty() || corner == "round" || corner == "period";
  std::vector<NumberColumn> columns;
  for (std::size_t column = numbered ? 1 : 0; column < table.header.cells.size(); ++column) columns.push_back({column});
  DecimalMark mark;
  const std::vector<std::vector<double>> by_column = read_numbers(table, columns, mark);

  Background background{std::vector<std::vector<double>>(table.rows.size())};
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    const auto number = detail::parse_integer(table.rows[row].cells[0]);
    const auto first = by_rank ? 0 : detail::parse_integer(table.rows[0].cells[0]);
    if (numbered && (!first || number != *first + static_cast<Index>(row)))
      table.fail(table.rows[row], 0, by_rank ? "the ranks must count up from 0" : "the rows must count up");
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const double load = background.rows[row].emplace_back(by_column[i][row]);
      if (load < 0 || load > 1e9) table.fail(table.rows[row], columns[i].index, "a load is from 0 to 1e9");
    }
  }
  return columns.size() == 1 && (by_rank || !numbered) ? Background{by_column} : background;
}

}  // namespace halocline::drivers::balance
