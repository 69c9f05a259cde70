#pragma once

// Plain values as the strings that a Communicator broadcasts and gathers.

#include <algorithm>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace halocline {

template <class T>
  requires std::is_trivially_copyable_v<T>
std::string bytes_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <class T>
  requires std::is_trivially_copyable_v<T>
std::vector<T> from_bytes(const std::string& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::ranges::copy(bytes, reinterpret_cast<char*>(values.data()));
  return values;
}

}  // namespace halocline
