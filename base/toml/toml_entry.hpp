#pragma once

#include <cstdint>
#include <string>
#include <vector>

#pragma push_macro("__noinline__")  // CUDA's, which is not the attribute that toml++ means
#undef __noinline__
#include <toml++/toml.h>
#pragma pop_macro("__noinline__")

#include <halocline/base/refusal.hpp>

namespace halocline {

/// Throws InputError, with the line.
toml::table parse_toml(std::string_view text, const std::string& path);

/// A key of a TOML file, and its value. Whatever is not as asked for throws an InputError with the file and the line.
struct TomlEntry {
  std::string key;
  const toml::node* node;
  Place place;

  [[noreturn]] void refuse(std::string_view wanted) const;

  /// Fails unless the key is one of these. `kind` is as in "a key of a parameter".
  void among(std::string_view kind, const std::vector<std::string>& keys) const;
  /// Fails if the key is `format`, and the value is not `name`.
  void check_format(std::string_view name) const;

  /// Of a table, in the file's order.
  [[nodiscard]] std::vector<TomlEntry> members(std::string_view wanted) const;
  /// Of an array; anything else is its own only item.
  [[nodiscard]] std::vector<TomlEntry> items() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] std::int64_t whole(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::string text() const;
};

}  // namespace halocline
