#include <algorithm>
#include <cmath>
#include <unordered_map>

#include <halocline/base/tables/frame.hpp>
#include <halocline/mpi_models/error.hpp>

namespace halocline {
namespace {

using Places = std::unordered_map<std::string, std::size_t>;

void append_text(const Table& table, Column& column, Places& places) {
  for (const TableRow& row : table.rows) {
    const std::string& cell = row.cells[column.index];
    if (cell.empty()) table.fail(row, column.index, "the value is missing" + std::string(column.advice));
    const auto [place, fresh] = places.try_emplace(cell, places.size());
    if (fresh) column.categories.push_back(cell);
    column.values.push_back(static_cast<double>(place->second));
  }
}

void append_with_gaps(const Table& table, Column& column, DecimalMark& mark) {
  Table filled{.file_name = table.file_name, .separator = table.separator, .header = table.header};
  std::vector<bool> given;
  for (const TableRow& row : table.rows) {
    given.push_back(is_number(row.cells[column.index]));
    if (given.back()) filled.rows.push_back(row);
  }
  const std::vector<double> numbers = read_numbers(filled, {{column.index}}, mark)[0];
  for (auto next = numbers.begin(); const bool present : given) column.values.push_back(present ? *next++ : NAN);
}

}  // namespace

Frame read_frame(TableStream& stream, Frame frame, DecimalMark mark) {
  const Table& table = stream.table();
  if (table.rows.empty()) throw InputError(table.file_name + ": there are no rows under the header");
  std::vector<NumberColumn> numeric;
  for (const Column& column : frame) {
    if (column.kind == Column::Kind::numbers) numeric.push_back({.index = column.index, .advice = column.advice});
  }
  for (std::vector<Places> places(frame.size()); !table.rows.empty(); stream.advance()) {
    const std::vector<std::vector<double>> numbers = read_numbers(table, numeric, mark);
    auto next = numbers.begin();
    for (std::size_t i = 0; i < frame.size(); ++i) {
      Column& column = frame[i];
      if (column.kind == Column::Kind::text) append_text(table, column, places[i]);
      if (column.kind == Column::Kind::numbers_with_gaps) append_with_gaps(table, column, mark);
      if (column.kind == Column::Kind::numbers) std::ranges::copy(*next++, std::back_inserter(column.values));
    }
  }
  return frame;
}

}  // namespace halocline
