#include <algorithm>
#include <initializer_list>
#include <unordered_map>

#include <fmt/format.h>

#include <halocline/base/tables/dates.hpp>
#include <halocline/base/tables/frame.hpp>
#include <halocline/base/text.hpp>
#include <halocline/mpi_models/error.hpp>

namespace halocline {
namespace {

using Places = std::unordered_map<std::string, std::size_t>;

void append_text(const Table& table, Column& column, Places& places) {
  for (const TableRow& row : table.rows) {
    const std::string& cell = row.cells[column.index];
    const auto [place, fresh] = places.try_emplace(cell, places.size());
    if (fresh && column.kind == Column::Kind::dates && !is_gap(cell) && !is_date(cell))
      table.fail(row, column.index, fmt::format("'{:.40}' is not a date{}", cell, column.advice));
    if (fresh) column.categories.push_back(cell);
    column.values.push_back(static_cast<double>(place->second));
  }
}

bool is_among(std::string_view cell, std::initializer_list<std::string_view> words) {
  constexpr std::size_t longest = 7;
  return cell.size() <= longest && std::ranges::count(words, lower_case(cell)) > 0;
}

bool is_no_number(std::string_view cell) { return !is_number(cell); }

bool is_textual(const Column& column) {
  return column.kind == Column::Kind::text || column.kind == Column::Kind::dates;
}

}  // namespace

bool is_missing(std::string_view cell) {
  return is_among(cell, {"", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "nat", "null", "\\n", "?"});
}

bool is_gap(std::string_view cell) {
  return is_missing(cell) || is_among(cell, {"none", "missing", "n.a.", "-", "--", ".", ".."});
}

Frame read_frame(TableStream& stream, Frame frame, DecimalMark mark) {
  const Table& table = stream.table();
  if (table.rows.empty()) throw InputError(table.file_name + ": there are no rows under the header");
  std::vector<NumberColumn> numeric;
  for (const Column& column : frame) {
    if (is_textual(column)) continue;
    NumberColumn& wanted = numeric.emplace_back(NumberColumn{.index = column.index, .advice = column.advice});
    if (column.kind != Column::Kind::numbers)
      wanted.is_gap = column.kind == Column::Kind::numbers_with_gaps ? is_gap : is_no_number;
  }
  for (std::vector<Places> places(frame.size()); !table.rows.empty(); stream.advance()) {
    const std::vector<std::vector<double>> numbers = read_numbers(table, numeric, mark);
    auto next = numbers.begin();
    for (std::size_t i = 0; i < frame.size(); ++i) {
      if (is_textual(frame[i])) {
        append_text(table, frame[i], places[i]);
      } else {
        std::ranges::copy(*next++, std::back_inserter(frame[i].values));
      }
    }
  }
  return frame;
}

}  // namespace halocline
