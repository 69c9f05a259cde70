#pragma once

#include <algorithm>
#include <cctype>
#include <optional>
#include <string>
#include <vector>

#include <halocline/base/text.hpp>

namespace halocline {

/// A column heading's words in lower case: "AvgTime_[us]" gives avg, time, us.
class Heading {
 public:
  explicit Heading(std::string_view text) {
    std::string spaced;
    unsigned char before = ' ';
    for (const unsigned char c : text) {
      if (std::isupper(c) != 0 && std::islower(before) != 0 && c != 'B') spaced += ' ';
      spaced += std::isalnum(c) != 0 || c >= 0x80 ? static_cast<char>(c) : ' ';
      before = c;
    }
    for (const std::string_view word : words_of(spaced)) words_.push_back(lower_case(word));
  }

  [[nodiscard]] bool has(std::string_view some) const {
    return std::ranges::any_of(words_, [&](const std::string& word) { return among(word, some); });
  }

  /// Whether it names a quantity by one of `nouns` or by its unit, with nothing else but `adjectives`.
  template <class Unit>
  [[nodiscard]] bool is(std::string_view nouns, std::string_view adjectives, Unit unit_of) const {
    const auto known = [&](const std::string& word) {
      return among(word, nouns) || among(word, adjectives) || unit_of(word);
    };
    return (has(nouns) || unit(unit_of)) && std::ranges::all_of(words_, known);
  }

  [[nodiscard]] bool is(std::string_view nouns, std::string_view adjectives) const {
    return is(nouns, adjectives, [](std::string_view) { return std::optional<double>(); });
  }

  /// Whether it has a word that is none of these.
  [[nodiscard]] bool is_other_than(std::string_view some) const {
    return !std::ranges::all_of(words_, [&](const std::string& word) { return among(word, some); });
  }

  [[nodiscard]] const std::vector<std::string>& words() const { return words_; }

  template <class Unit>
  [[nodiscard]] std::optional<double> unit(Unit unit_of) const {
    const auto found = std::ranges::find_if(words_, [&](const std::string& word) { return unit_of(word).has_value(); });
    return found == words_.end() ? std::nullopt : unit_of(*found);
  }

 private:
  static bool among(std::string_view word, std::string_view list) {
    return std::ranges::count(words_of(list), word) > 0;
  }

  std::vector<std::string> words_;
};

}  // namespace halocline
