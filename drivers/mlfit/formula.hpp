#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "likelihood/model.hpp"

namespace halocline::drivers::mlfit {

/// A line of a model file.
struct Place {
  std::string file;
  std::size_t line = 1;

  /// Throws an InputError that names the place.
  [[noreturn]] void fail(std::string_view complaint) const;
  /// The index of `word` among `known`. If it is none of them, it fails with the nearest. `kind` is as in "a shape".
  [[nodiscard]] int look_up(std::string_view word, std::string_view kind, const std::vector<std::string>& known) const;
};

/// Reads a formula such as mix(f, gauss(mu, 0.1), polynomial()), which begins at `place`.
likelihood::Density parse_density(std::string_view text, const std::vector<std::string>& parameters,
                                  const Place& place);

}  // namespace halocline::drivers::mlfit
