#pragma once

// Whole columns of a table, of numbers or of text.

#include <cstdint>
#include <string>
#include <vector>

#include <halocline/base/tables/table_stream.hpp>

namespace halocline {

struct Column {
  enum class Kind : std::uint8_t {
    numbers,
    numbers_with_gaps,
    numbers_among_text,  ///< Whatever is no number is a gap.
    text,
    dates,  ///< Or gaps. They are kept as text, since it takes all of them to tell the day from the month.
  };

  std::string name;
  Kind kind = Kind::numbers;
  std::size_t index = 0;      ///< In the table.
  std::string_view advice{};  ///< Follows a complaint about a cell.
  /// For text and dates, places in `categories`. A gap is NaN.
  std::vector<double> values{};
  std::vector<std::string> categories{};  ///< In the order in which they appear.
};

/// What programs write for a missing value, such as NA or nothing.
bool is_missing(std::string_view cell);
/// Or what people do, in a column where it could mean nothing else, such as a dash.
bool is_gap(std::string_view cell);

using Frame = std::vector<Column>;

/// Fills the columns with the rest of the stream, which must have a row. Throws InputError.
Frame read_frame(TableStream& stream, Frame frame, DecimalMark mark);

}  // namespace halocline
