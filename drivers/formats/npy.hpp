#pragma once

// NumPy's .npy files of floating-point numbers, in up to three dimensions.

#include <string>
#include <string_view>
#include <vector>

#include <halocline/mpi_models/box.hpp>

#include "support/context.hpp"

namespace halocline::drivers {

struct NpyHeader {
  std::vector<Index> shape;
  int element_bytes = 8;
  bool big_endian = false;
  bool fortran_order = false;
  Index data_offset = 0;
};

/// `start` holds at least the file's whole header. Throws InputError.
NpyHeader parse_npy_header(std::string_view start, const std::string& file_name);

/// For native float64 in C order.
std::string format_npy_header(const std::vector<Index>& shape);

/// Collective. Also checks that the file is as long as its header says.
NpyHeader read_npy_header(const Context& context, const std::string& path);

/// The cells of a global array that one rank holds.
struct ArrayPart {
  double* data = nullptr;
  Point strides{0, 0, 0};
  Point origin{0, 0, 0};  ///< The global index of data[0].
  Box box;                ///< In global indices.
};

// Collective.
void read_npy(const Communicator& world, const std::string& path, const NpyHeader& header, const ArrayPart& part);
void write_npy(const Communicator& world, const std::string& path, const std::vector<Index>& shape,
               const ArrayPart& part);

}  // namespace halocline::drivers
