#pragma once

#include <string_view>

#include <halocline/comm/stored_arrays.hpp>
#include <halocline/mpi_models/decomposition.hpp>

namespace halocline::detail {

/// A field, as a part of the whole.
struct PlacedArray {
  ArrayShare share;
  int first_cell_axis = 0;
  PerAxis<bool> staggered;
};

inline constexpr std::string_view xdmf_start = "<?xml version=\"1.0\"?>\n<!-- Written by Halocline -->\n";

/// XDMF for these datasets of an HDF5 file beside it. Its x is the axis of the cells that is fastest in the file.
/// It leaves out complex and logical fields, which it has no type for.
std::string format_xdmf(const std::string& file_name, int dimensions, std::span<const PlacedArray> fields,
                        const Stamp& stamp, AxisOrder order);

}  // namespace halocline::detail
