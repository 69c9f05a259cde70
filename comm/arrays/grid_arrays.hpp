#pragma once

// A grid's fields as arrays of any type, and on disk. field_file.hpp has the same for Views.

#include <halocline/comm/any_grid.hpp>
#include <halocline/comm/stored_arrays.hpp>

namespace halocline {

/// The rank's own points of a field, without its ghosts. As in a Halo, the extents tell where it is staggered.
/// Throws InputError if they do not suit the grid.
AnyArray own_points(const AnyGrid& grid, const AnyArray& field);

struct NamedArray {
  std::string name;
  AnyArray field;
  std::optional<ScalarType> stored_as{};  ///< If it is not to be written in its own type.
};

// Collective, as `write_arrays` and `read_arrays`. A file has all ranks' own points, and no ghosts.

/// Beside an HDF5 file it writes `xdmf_path` of that.
void write_grid_arrays(const AnyGrid& grid, const std::filesystem::path& path, std::span<const NamedArray> fields,
                       const Stamp& stamp = {}, AxisOrder order = AxisOrder::c);
Stamp read_grid_arrays(const AnyGrid& grid, const std::filesystem::path& path, std::span<const NamedArray> fields,
                       AxisOrder order = AxisOrder::c);

/// The file that tells ParaView and VisIt what the datasets are.
std::filesystem::path xdmf_path(const std::filesystem::path& hdf5_path);
/// Whether `write_grid_arrays` wrote this one. It replaces no other.
bool is_our_xdmf(const std::filesystem::path& path);

}  // namespace halocline
