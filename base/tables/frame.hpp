#pragma once

// Whole columns of a table, of numbers or of text.

#include <cstdint>
#include <string>
#include <vector>

#include <halocline/base/tables/table_stream.hpp>

namespace halocline {

struct Column {
  enum class Kind : std::uint8_t { numbers, text, numbers_with_gaps };

  std::string name;
  Kind kind = Kind::numbers;
  std::size_t index = 0;      ///< In the table.
  std::string_view advice{};  ///< Follows a complaint about a cell.
  /// For text, places in `categories`. A gap is NaN.
  std::vector<double> values{};
  std::vector<std::string> categories{};  ///< In the order in which they appear.
};

using Frame = std::vector<Column>;

/// Fills the columns with the rest of the stream, which must have a row. Throws InputError.
Frame read_frame(TableStream& stream, Frame frame, DecimalMark mark);

}  // namespace halocline
