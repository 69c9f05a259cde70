#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <halocline/base/tables/table.hpp>

namespace halocline {

/// Splits text into rows and cells, as RFC 4180 does but for any separator. A space stands for any run of white space.
/// Between spaces, a line of dashes shows where the columns are, as under sacct's header; cells may then be empty or
/// hold spaces.
class RowScanner {
 public:
  RowScanner(std::string_view text, char separator) : text_(text), separator_(separator) {}

  [[nodiscard]] std::size_t position() const { return at_; }
  /// `rest` begins with what stood at `position`.
  void continue_in(std::string_view rest) {
    text_ = rest;
    at_ = 0;
  }

  /// Skips blank rows and ruled lines, and leaves off empty cells after the last separated one.
  /// False at the end.
  bool next(TableRow& row);

 private:
  /// Of a word in its line, in characters.
  struct Span {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::string_view text;
  };

  [[nodiscard]] std::string_view line_at(std::size_t start) const;
  static std::vector<Span> spans_of(std::string_view line);
  void read_separated(std::string_view line, std::vector<std::string>& cells);
  bool read_aligned(std::string_view line, std::vector<std::string>& cells);

  std::string_view text_;
  char separator_;
  std::size_t line_ = 1;
  std::size_t at_ = 0;
  std::vector<Span> columns_;  // as the last line of dashes shows them; their text is not used
};

}  // namespace halocline
