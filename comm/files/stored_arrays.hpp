#pragma once

// Arrays that the ranks hold between them, in .npy and HDF5 files. A file that is written as NAME.h5 or NAME.hdf5 has
// named datasets, and any other is one .npy array. A rank needs a few megabytes beside its own share.

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <halocline/comm/any_array.hpp>
#include <halocline/comm/communicator.hpp>

namespace halocline {

/// A rank's part of an array. When it is written, the ranks' parts cover it once.
struct ArrayShare {
  std::string name;  ///< In HDF5. If it is empty, the file's only dataset is read.
  std::vector<Index> shape;
  std::vector<Index> start;  ///< Where `own` begins in that.
  AnyArray own;
  std::optional<ScalarType> stored_as{};  ///< If it is not to be written in its own type.
};

/// When and where a grid's fields are. Only HDF5 holds this.
struct Stamp {
  std::int64_t step = 0;
  double time = 0;
  std::array<double, max_dimensions> origin{};  ///< The lower corner of the first cell, by axis.
  std::array<double, max_dimensions> spacing{1, 1, 1};

  friend bool operator==(const Stamp&, const Stamp&) = default;
};

/// Which index of an array runs fastest in a file. A .npy file notes that. HDF5 cannot, so Fortran's arrays appear
/// there with their axes reversed, as its own Fortran library has them.
enum class AxisOrder : std::uint8_t { c, fortran };

// Collective, and their errors are agreed.

/// The file is replaced whole or not at all, and has rank 0's stamp.
void write_arrays(const Communicator& communicator, const std::filesystem::path& path,
                  std::span<const ArrayShare> arrays, const Stamp& stamp = {}, AxisOrder order = AxisOrder::c);

/// Converts between types of numbers, but not from reals to integers or between those and complex numbers. Names,
/// shapes and types are all checked before anything is read.
Stamp read_arrays(const Communicator& communicator, const std::filesystem::path& path,
                  std::span<const ArrayShare> arrays, AxisOrder order = AxisOrder::c);

/// How one array's values lie in a file with a header of your own.
struct FlatLayout {
  Index offset = 0;
  ScalarType type;
  bool big_endian = false;
  AxisOrder order = AxisOrder::c;
};

void write_flat(const Communicator& communicator, const std::filesystem::path& path, std::string_view header,
                const ArrayShare& array, AxisOrder order = AxisOrder::c);
void read_flat(const Communicator& communicator, const std::filesystem::path& path, const FlatLayout& layout,
               const ArrayShare& array);

// By one process, which needs no MPI. They throw InputError.

/// By its first bytes or, if it does not exist, its name.
bool is_hdf5(const std::filesystem::path& path);
/// Whether it would be written as that.
bool has_hdf5_name(const std::filesystem::path& path);
/// Throws unless this build has the format in which `path` would be written.
void check_format_available(const std::filesystem::path& path);

struct ArrayEntry {
  std::string name;
  std::vector<Index> shape;
  ScalarType type;
};

struct FileContents {
  std::vector<ArrayEntry> arrays;
  Stamp stamp{};
  bool is_as_written = false;  ///< It is an HDF5 file of `write_arrays`, to which no attribute or group has been added.
};

FileContents inspect_arrays(const std::filesystem::path& path);
/// The one that an ArrayShare of this name would be read from.
ArrayEntry find_array(const std::filesystem::path& path, const std::string& name);
/// So many of its values along each axis, `steps` apart, in C order.
std::vector<double> sample_array(const std::filesystem::path& path, const std::string& name,
                                 std::span<const Index> start, std::span<const Index> counts,
                                 std::span<const Index> steps);

}  // namespace halocline
