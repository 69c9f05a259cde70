#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <halocline/base/text.hpp>
#include <halocline/mpi_models/error.hpp>

namespace halocline {

inline void refuse_if(bool wrong, std::string_view complaint) {
  if (wrong) throw InputError(std::string(complaint));
}

/// Throws an InputError.
template <class... Values>
[[noreturn]] void reject(fmt::format_string<Values...> complaint, Values&&... values) {
  throw InputError(fmt::format(complaint, std::forward<Values>(values)...));
}

template <class First, class... Rest>
void refuse_if(bool wrong, fmt::format_string<First, Rest...> complaint, First&& first, Rest&&... rest) {
  if (wrong) reject(complaint, std::forward<First>(first), std::forward<Rest>(rest)...);
}

/// A line of a file that people write.
struct Place {
  std::string file;
  std::size_t line = 1;  ///< 0 for text that a program has made.

  [[nodiscard]] std::string str() const { return line == 0 ? file : fmt::format("{}:{}", file, line); }

  /// Throws an InputError that names the place.
  [[noreturn]] void fail(std::string_view complaint) const { reject("{}: {}", str(), complaint); }
  template <class First, class... Rest>
  [[noreturn]] void fail(fmt::format_string<First, Rest...> complaint, First&& first, Rest&&... rest) const {
    fail(fmt::format(complaint, std::forward<First>(first), std::forward<Rest>(rest)...));
  }

  /// The index of `word` among `known`. If it is none of them, it fails with the nearest. `kind` is as in "a shape".
  [[nodiscard]] int look_up(std::string_view word, std::string_view kind, const std::vector<std::string>& known) const {
    if (const auto found = std::ranges::find(known, word); found != known.end())
      return static_cast<int>(found - known.begin());
    fail(fmt::format("'{:.60}' is not {}{}", word, kind,
                     known.empty() ? "" : fmt::format("; did you mean '{}'?", nearest_word(word, known))));
  }
};

}  // namespace halocline
