#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <halocline/base/tables/row_scanner.hpp>

namespace halocline {

struct TableStart {
  char separator = ',';
  TableRow header;  ///< If the table has none, its columns' numbers from 1, at line 0.
  RowScanner rest;  ///< Before the first row.
};

/// The first row with all the names above numbers; or else the row that comes nearest, to complain about. A table needs
/// no header if all the names are numbers of columns. Throws InputError.
TableStart find_header(std::string_view text, const std::vector<std::string>& names, const std::string& path);

}  // namespace halocline
