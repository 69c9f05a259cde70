#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/table.hpp"

namespace halocline::drivers {

/// Splits text into rows and cells, as RFC 4180 does but for any separator. A space stands for any run of white space.
class RowScanner {
 public:
  RowScanner(std::string_view text, char separator, std::size_t first_line = 1)
      : text_(text), separator_(separator), line_(first_line) {}

  [[nodiscard]] std::size_t position() const { return at_; }
  [[nodiscard]] std::size_t line() const { return line_; }

  /// Skips blank rows, and leaves off empty cells at a row's end. It reuses the memory of `row`. False at the end.
  bool next(TableRow& row);

 private:
  [[nodiscard]] bool ends_cell(char c) const {
    return c == '\n' || c == separator_ || (separator_ == ' ' && c == '\t');
  }
  [[nodiscard]] std::optional<std::size_t> closing_quote() const;
  void read_cell(std::string& cell);

  std::string_view text_;
  char separator_;
  std::size_t line_;
  std::size_t at_ = 0;
};

}  // namespace halocline::drivers
