#pragma once

// NumPy's .npy files.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <halocline/comm/communicator.hpp>
#include <halocline/mpi_models/box.hpp>

namespace halocline::drivers {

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
  std::vector<Index> shape;
  int element_bytes = 8;
  NpyScalar scalar;
  std::vector<NpyField> fields;  ///< If the elements are records, in place of `scalar`.
  bool fortran_order = false;
  Index data_offset = 0;

  [[nodiscard]] double data_bytes() const;
};

/// What a reader accepts.
enum class NpyTypes : std::uint8_t { floats, numbers_or_records };

/// By its name or its first bytes.
bool is_npy(const std::string& path);

/// `start` holds at least the file's whole header. Throws InputError.
NpyHeader parse_npy_header(std::string_view start, const std::string& file_name, NpyTypes types = NpyTypes::floats);

/// For native float64 in C order.
std::string format_npy_header(const std::vector<Index>& shape);

/// Reads the header, and checks that the file is as long as that says.
NpyHeader inspect_npy(const std::string& path, NpyTypes types);
/// The cells of a global array that one rank holds.
struct ArrayPart {
  std::variant<double*, float*> data;
  Point strides{0, 0, 0};
  Point origin{0, 0, 0};  ///< The global index of data[0].
  Box box;                ///< In global indices.

  /// Calls visit(global index, value) in C order.
  template <class Visit>
  void for_each(Visit visit) const {
    std::visit([&](auto* first) { for_each_from(first, visit); }, data);
  }

  template <class Scalar, class Visit>
  void for_each_from(Scalar* first, Visit& visit) const {
    for (Point at = box.lo; at[0] < box.hi[0]; ++at[0]) {
      for (at[1] = box.lo[1]; at[1] < box.hi[1]; ++at[1]) {
        Scalar* const row = first + (at[0] - origin[0]) * strides[0] + (at[1] - origin[1]) * strides[1];
        for (at[2] = box.lo[2]; at[2] < box.hi[2]; ++at[2]) visit(at, row[(at[2] - origin[2]) * strides[2]]);
      }
    }
  }
};

// Collective.
void read_npy(const Communicator& world, const std::string& path, const NpyHeader& header, const ArrayPart& part);
void write_npy(const Communicator& world, const std::string& path, const std::vector<Index>& shape,
               const ArrayPart& part);
/// The same numbers, after any header.
void write_doubles(const Communicator& world, const std::string& path, const std::string& header,
                   const std::vector<Index>& shape, const ArrayPart& part);

}  // namespace halocline::drivers
