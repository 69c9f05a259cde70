#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>

namespace halocline {

/// Something failed while running. Everything that Halocline throws derives from this.
class Error : public std::runtime_error {
 public:
  /// A zero byte, as a damaged file may bring into the message, is spelt out: it would end `what()`.
  explicit Error(std::string message) : std::runtime_error(spell_zeros(std::move(message))) {}

 private:
  static std::string spell_zeros(std::string text) {
    for (auto at = text.find('\0'); at != std::string::npos; at = text.find('\0', at)) {
      const std::size_t count = std::min(text.find_first_not_of('\0', at), text.size()) - at;
      text.replace(at, count, count == 1 ? "<zero byte>" : "<" + std::to_string(count) + " zero bytes>");
    }
    return text;
  }
};

/// An argument or a file is wrong; the message says which, and why.
class InputError : public Error {
 public:
  using Error::Error;
};

}  // namespace halocline
