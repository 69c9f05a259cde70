#pragma once

// Tables as people save them: any common separator, quotes, titles and comments above the header, blank rows.

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace halocline {

struct TableRow {
  std::size_t line = 0;
  std::vector<std::string> cells;
  bool begins_quoted = false;
};

/// In the order in which they are tried.
inline constexpr std::array table_separators{';', '\t', ',', '|', ' '};

/// Of a long table, so many are in memory at a time.
inline constexpr std::size_t batch_rows = 8192;

bool is_comment(const TableRow& row);
/// R writes a name before each row, and none above those. This gives the header an empty cell for them.
void allow_for_row_names(TableRow& header, const TableRow& below, char separator);

struct Table {
  std::string file_name;
  char separator = ',';   ///< A space stands for any run of white space.
  bool has_text = false;  ///< Its cells may be any text, and so may begin with #.
  std::string preamble;   ///< All text above the header.
  TableRow header;
  std::vector<TableRow> rows;
  std::vector<TableRow> comments;  ///< The rows below the header that begin with #, or are prose.

  /// Whether a row that begins with # is data all the same, as after "#1042" or #ff0000. Throws InputError if unclear.
  [[nodiscard]] bool only_looks_like_comment(const TableRow& row) const;
  /// Whether a row below the header holds data, and is no comment or the header again, as in joined files. If so, it
  /// is given a cell for each column, or refused with an InputError.
  bool admit(TableRow& row) const;
  /// Throws an InputError that names the cell.
  [[noreturn]] void fail(const TableRow& row, std::size_t column, std::string_view complaint) const;
};

/// The table under the first row that `is_header` accepts, with whichever separator makes it do so.
std::optional<Table> find_table(std::string_view text, const std::string& file_name,
                                const std::function<bool(const std::vector<std::string>&)>& is_header);

struct NumberColumn {
  std::size_t index = 0;
  bool whole = false;
  std::string_view advice{};                        ///< Follows a complaint about a cell.
  bool (*is_gap)(std::string_view cell) = nullptr;  ///< Such cells become NaN.
};

/// Thousands may be grouped by the other of point and comma, by spaces or by apostrophes.
std::optional<double> parse_number(std::string_view text, char decimal_mark);
/// With either mark.
bool is_number(std::string_view text);

struct DecimalMark {
  std::optional<char> known;  ///< From the user, or from the rows so far.
  std::string_view option;    ///< With which the user can give it, if there is one.
  bool may_be_stray = false;  ///< It comes from the rows, and none has yet shown that they group thousands.
};

/// The columns' values. One convention, decimal point or decimal comma with or without grouped thousands, must read
/// them all; `mark` learns which. Throws InputError for a missing or unreadable value, where both conventions fit but
/// disagree, and where a stray mark could be all that turns 5.279 into 5279.
std::vector<std::vector<double>> read_numbers(const Table& table, const std::vector<NumberColumn>& columns,
                                              DecimalMark& mark);

}  // namespace halocline
