#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include <halocline/comm/communicator.hpp>
#include <halocline/mpi_models/error.hpp>

#include "detail/plain.hpp"

namespace halocline {

/// How a value travels between ranks. Numbers, structs of them, types marked `holds_no_address`, strings, and vectors
/// of what has a Codec have one. Pointers and views have none, nor has what holds them. For another type, specialise
/// it: `write` appends to the bytes, and `read` takes the same from their front.
template <class T>
struct Codec;

template <class T>
concept Sendable = requires(const T& value, std::string& out, std::string_view& in) {
  Codec<T>::write(value, out);
  { Codec<T>::read(in) } -> std::convertible_to<T>;
};

namespace detail {

inline std::string_view take_front(std::string_view& bytes, std::size_t count) {
  if (count > bytes.size()) throw Error("a Codec reads more than it wrote");
  const std::string_view front = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return front;
}

}  // namespace detail

template <detail::Plain T>
struct Codec<T> {
  static void write(const T& value, std::string& bytes) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(T));
  }

  static T read(std::string_view& bytes) {
    T value;
    std::memcpy(static_cast<void*>(&value), detail::take_front(bytes, sizeof(T)).data(), sizeof(T));
    return value;
  }
};

template <>
struct Codec<std::string> {
  static void write(const std::string& text, std::string& bytes) {
    Codec<std::size_t>::write(text.size(), bytes);
    bytes += text;
  }

  static std::string read(std::string_view& bytes) {
    const std::size_t size = Codec<std::size_t>::read(bytes);
    return std::string(detail::take_front(bytes, size));
  }
};

template <Sendable T>
struct Codec<std::vector<T>> {
  static void write(const std::vector<T>& values, std::string& bytes) {
    Codec<std::size_t>::write(values.size(), bytes);
    for (const T& value : values) Codec<T>::write(value, bytes);
  }

  static std::vector<T> read(std::string_view& bytes) {
    std::vector<T> values;
    for (std::size_t left = Codec<std::size_t>::read(bytes); left > 0; --left) values.push_back(Codec<T>::read(bytes));
    return values;
  }
};

/// Collective. Runs `work` on rank 0, and gives every rank its value, or its error as `Communicator::agree` does.
template <class Work, Sendable T = std::invoke_result_t<Work>>
T from_root(const Communicator& communicator, const Work& work) {
  const std::string bytes = communicator.on_root([&] {
    std::string written;
    Codec<T>::write(work(), written);
    return written;
  });
  std::string_view rest = bytes;
  return Codec<T>::read(rest);
}

}  // namespace halocline
