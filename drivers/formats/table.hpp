#pragma once

// Tables as people save them: any common separator, quotes, titles and comments above the header, blank rows.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace halocline::drivers {

struct TableRow {
  std::size_t line = 0;
  std::vector<std::string> cells;
};

struct Table {
  std::string file_name;
  char separator = ',';  ///< A space stands for any run of white space.
  std::string preamble;  ///< All text above the header.
  TableRow header;
  std::vector<TableRow> rows;
  std::vector<TableRow> comments;  ///< The rows below the header that begin with #.

  /// Throws an InputError that names the cell.
  [[noreturn]] void fail(const TableRow& row, std::size_t column, std::string_view complaint) const;
};

/// The table under the first row that `is_header` accepts, with whichever separator makes it do so.
/// Throws InputError for a row with more cells than the header.
std::optional<Table> find_table(std::string_view text, const std::string& file_name,
                                const std::function<bool(const std::vector<std::string>&)>& is_header);

struct NumberColumn {
  std::size_t index = 0;
  bool whole = false;
};

/// The columns' values. One convention, decimal point or decimal comma with or without grouped thousands, must read
/// them all. Throws InputError for a missing or unreadable value, and where both conventions fit but disagree.
std::vector<std::vector<double>> read_numbers(const Table& table, const std::vector<NumberColumn>& columns);

}  // namespace halocline::drivers
