#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace halocline {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

/// Keeps empty pieces.
std::vector<std::string_view> split_at(std::string_view text, char separator);
/// The runs of characters between white space.
std::vector<std::string_view> words_of(std::string_view text);

/// The slips of the keyboard that turn one into the other.
std::size_t edit_distance(std::string_view a, std::string_view b);
/// The candidate that the fewest slips of the keyboard turn into `word`; empty if there are none.
std::string nearest_word(std::string_view word, const std::vector<std::string>& candidates);

// These accept only text that is wholly the value.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_finite(std::string_view text);
/// Positive integers joined by x, as in 480x480.
std::optional<std::vector<std::int64_t>> parse_extents(std::string_view text);

/// A range, or two iterators, and then what goes between the items.
template <class... Arguments>
std::string joined(Arguments&&... arguments) {
  return fmt::format("{}", fmt::join(std::forward<Arguments>(arguments)...));
}

}  // namespace halocline
