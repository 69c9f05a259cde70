#pragma once

// Writing CSV that a spreadsheet reads as it was meant.

#include <concepts>
#include <optional>
#include <string>
#include <vector>

namespace halocline::drivers {

// NOLINTBEGIN(google-explicit-constructor): a row is a braced list of values
struct CsvCell {
  /// Text stays text: it is quoted where it must be, and an apostrophe keeps it from being taken for a formula.
  CsvCell(const std::string& text);
  CsvCell(const char* text) : CsvCell(std::string(text)) {}
  CsvCell(double number);
  CsvCell(std::integral auto number) : written(std::to_string(number)) {}
  CsvCell(const std::optional<double>& number) : written(number ? CsvCell(*number).written : "") {}

  std::string written;
};
// NOLINTEND(google-explicit-constructor)

/// With its line break.
std::string csv_row(const std::vector<CsvCell>& cells);

}  // namespace halocline::drivers
