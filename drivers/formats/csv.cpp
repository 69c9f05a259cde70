#include "formats/csv.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/text.hpp>

namespace halocline::drivers {

CsvCell::CsvCell(const std::string& text) : written(text) {
  if (trim(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0) written.insert(0, "'");
  if (written.find_first_of(",;\t\"\r\n") != std::string::npos)
    written = fmt::format("\"{}\"", fmt::join(split_at(written, '"'), "\"\""));
}

CsvCell::CsvCell(double number) : written(fmt::format("{}", number)) {}

std::string csv_row(const std::vector<CsvCell>& cells) {
  std::string row;
  for (const CsvCell& cell : cells) row += (&cell == cells.data() ? "" : ",") + cell.written;
  return row + '\n';
}

}  // namespace halocline::drivers
