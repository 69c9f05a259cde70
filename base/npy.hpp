#pragma once

// The headers of NumPy's .npy files.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace halocline {

struct NpyScalar {
  char kind = 'f';  ///< As NumPy writes it: f for floating point, i and u for integers, and so on.
  int bytes = 8;
  bool big_endian = false;

  [[nodiscard]] bool is_number() const;
  /// It must be a number.
  [[nodiscard]] double load(const std::byte* stored) const;
};

struct NpyField {
  std::string name;
  NpyScalar scalar;
  int offset = 0;
};

struct NpyHeader {
  std::vector<std::int64_t> shape;
  int element_bytes = 8;
  NpyScalar scalar;
  std::vector<NpyField> fields;  ///< If the elements are records, in place of `scalar`.
  bool fortran_order = false;
  std::int64_t data_offset = 0;

  [[nodiscard]] double data_bytes() const;
};

/// What a reader accepts.
enum class NpyTypes : std::uint8_t { floats, numbers_or_records, numbers_or_complex };

/// By its name or its first bytes.
bool is_npy(const std::string& path);

/// `start` holds at least the file's whole header. Throws InputError.
NpyHeader parse_npy_header(std::string_view start, const std::string& file_name, NpyTypes types = NpyTypes::floats);

/// For this machine's byte order.
std::string format_npy_header(const std::vector<std::int64_t>& shape, const NpyScalar& scalar = {},
                              bool fortran_order = false);

/// Reads the header, and checks that the file is as long as that says.
NpyHeader inspect_npy(const std::string& path, NpyTypes types);

}  // namespace halocline
