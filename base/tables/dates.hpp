#pragma once

// Dates with or without a time of day: 2019-03-23T20:21:09Z, 23.03.2019, 3/23/19 8:21 PM, 23-Mar-2019 and their like.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace halocline {

bool is_date(std::string_view text);

struct Dates {
  std::vector<double> days;  ///< Since 1970 began, in UTC if the text names no zone. A gap is NaN.
  std::string order;         ///< "day", "month" or "year": which is first, if the texts have had to show that.
};

/// Of a column's texts, which are dates or gaps. `usual_order` holds if they do not show theirs. Throws an InputError
/// that begins with `place` if it is needed and empty, or if they show both.
Dates read_dates(std::span<const std::string> texts, const std::string& usual_order, const std::string& place);

}  // namespace halocline
