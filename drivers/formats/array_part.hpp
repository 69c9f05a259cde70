#pragma once

#include <string>
#include <variant>
#include <vector>

#include <halocline/base/npy.hpp>
#include <halocline/comm/stored_arrays.hpp>

namespace halocline::drivers {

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

/// As a part of an array of that shape, which is stored as float64.
ArrayShare share_of(const ArrayPart& part, const std::vector<Index>& shape, const std::string& name = "");

// Collective.
void read_npy(const Communicator& world, const std::string& path, const NpyHeader& header, const ArrayPart& part);
void write_npy(const Communicator& world, const std::string& path, const std::vector<Index>& shape,
               const ArrayPart& part);

}  // namespace halocline::drivers
