#include "hdf5.hpp"

#include <bit>

#include <halocline/base/refusal.hpp>

#include "convert.hpp"
#include "flat_file.hpp"
#include "hdf5_objects.hpp"
#include "runtime/detail/communicator_state.hpp"

namespace halocline::detail::hdf5 {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view format_family = "halocline-fields/";
constexpr std::string_view format_name = "halocline-fields/1";

/// Calls visit(name, type, values, count) for each number of a stamp.
template <class AnyStamp, class Visit>
void for_each_attribute(AnyStamp& stamp, const Visit& visit) {
  visit("step", H5T_NATIVE_INT64, &stamp.step, 1);
  visit("time", H5T_NATIVE_DOUBLE, &stamp.time, 1);
  visit("origin", H5T_NATIVE_DOUBLE, stamp.origin.data(), max_dimensions);
  visit("spacing", H5T_NATIVE_DOUBLE, stamp.spacing.data(), max_dimensions);
}

Handle text_type(std::size_t bytes) {
  Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(*type, bytes));
  return type;
}

void write_attribute(hid_t file, const char* name, hid_t type, const void* values, Index count) {
  const Handle space = count == 1 ? Handle(H5Screate(H5S_SCALAR)) : space_of({&count, 1});
  checked(H5Awrite(*Handle(H5Acreate2(file, name, type, *space, H5P_DEFAULT, H5P_DEFAULT)), type, values));
}

/// Leaves the values as they are if it is absent, or if another program means something else by the name. Returns how
/// many it has read.
Index read_attribute(hid_t file, const char* name, hid_t type, void* values, Index most) {
  if (checked(H5Aexists(file, name)) == 0) return 0;
  const Handle attribute(H5Aopen(file, name, H5P_DEFAULT));
  const Index count = H5Sget_simple_extent_npoints(*Handle(H5Aget_space(*attribute)));
  const bool cut = H5Tget_class(type) == H5T_INTEGER && H5Tget_class(*Handle(H5Aget_type(*attribute))) != H5T_INTEGER;
  return count <= most && !cut && H5Aread(*attribute, type, values) >= 0 ? count : 0;
}

Stamp stamp_in(hid_t file) {
  Stamp stamp;
  for_each_attribute(stamp, [&](const char* name, hid_t type, auto* values, Index most) {
    if (read_attribute(file, name, type, values, most) == 1) std::fill_n(values + 1, most - 1, values[0]);
  });
  return stamp;
}

/// Of the object at a link; -1 if that leads nowhere.
int count_attributes(hid_t file, const std::string& name) {
  int count = 0;
  const auto note = [](hid_t /*object*/, const char* /*name*/, const H5A_info_t* /*info*/, void* total) {
    ++*static_cast<int*>(total);
    return 0;
  };
  return H5Aiterate_by_name(file, name.c_str(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, note, &count, H5P_DEFAULT) < 0
             ? -1
             : count;
}

std::vector<Index> extents_of(hid_t dataset) {
  const Handle space(H5Dget_space(dataset));
  std::vector<hsize_t> extents(checked(H5Sget_simple_extent_ndims(*space)));
  checked(H5Sget_simple_extent_dims(*space, extents.data(), nullptr));
  return {extents.begin(), extents.end()};
}

ScalarType type_in(hid_t dataset) { return scalar_for(*Handle(H5Dget_type(dataset))); }

/// Empty unless it has chunks. Throws InputError if they cannot be decoded.
std::vector<Index> chunk_of(hid_t dataset, const std::string& source) {
  const Handle properties(H5Dget_create_plist(dataset));
  if (H5Pget_layout(*properties) != H5D_CHUNKED) return {};
  for (int number = 0; number < H5Pget_nfilters(*properties); ++number) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter =
        H5Pget_filter2(*properties, number, nullptr, nullptr, nullptr, name.size(), name.data(), nullptr);
    refuse_if(H5Zfilter_avail(filter) <= 0,
              "{}: this HDF5 lacks its filter '{}' (number {}); compress it with gzip, or give the filter's folder in "
              "HDF5_PLUGIN_PATH",
              source, name.data(), filter);
  }
  std::vector<hsize_t> chunk(extents_of(dataset).size());
  checked(H5Pget_chunk(*properties, static_cast<int>(chunk.size()), chunk.data()));
  return {chunk.begin(), chunk.end()};
}

Handle selection(hid_t dataset, const Slab& slab, std::span<const Index> steps = {}) {
  Handle space(H5Dget_space(dataset));
  checked(slab.elements() == 0 ? H5Sselect_none(*space)
                               : H5Sselect_hyperslab(*space, H5S_SELECT_SET, sizes_of(slab.start).data(),
                                                     steps.empty() ? nullptr : sizes_of(steps).data(),
                                                     sizes_of(slab.counts).data(), nullptr));
  return space;
}

/// Nothing, if it is a group or a link that leads nowhere.
std::optional<ArrayEntry> entry_of(hid_t file, const std::string& name) {
  const hid_t opened = H5Dopen2(file, name.c_str(), H5P_DEFAULT);
  if (opened < 0) return std::nullopt;
  const Handle dataset(opened);
  return ArrayEntry{name, extents_of(*dataset), type_in(*dataset)};
}

/// Whether the file has more than `write` gives it: other attributes, or links that lead to none of its datasets.
bool is_annotated(hid_t file, const std::vector<std::string>& links, const std::vector<ArrayEntry>& arrays) {
  int own_attributes = 1;
  const Stamp stamp;
  for_each_attribute(stamp, [&](auto...) { ++own_attributes; });
  return count_attributes(file, "/") > own_attributes || std::ranges::any_of(links, [&](const std::string& link) {
           const auto is_within = [&](const ArrayEntry& array) { return (array.name + '/').starts_with(link + '/'); };
           return count_attributes(file, link) != 0 || std::ranges::none_of(arrays, is_within);
         });
}

/// Calls work(file) in this process alone.
template <class Work>
auto with_file(const fs::path& path, const Work& work) {
  const Silence silence;
  try {
    return work(*Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)));
  } catch (const InputError&) {
    throw;
  } catch (const Error& error) {
    reject("{}: cannot read this as HDF5: {}", path.string(), error.what());
  }
}

/// Made on all ranks, through MPI-IO. Failures are agreed, so all ranks also unwind through it together.
class SharedFile {
 public:
  SharedFile(const Communicator& communicator, const std::string& path) {
    communicator.agree([&] {
      const Handle access(H5Pcreate(H5P_FILE_ACCESS));
      checked(H5Pset_fapl_mpio(*access, MPI_Comm_f2c(communicator.state().all.fortran_handle()), MPI_INFO_NULL));
      alias_ = mpi::open_by_any_name(path, [&](const std::string& name) {
        const hid_t made = H5Fcreate(name.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, *access);
        if (made >= 0) file_ = Handle(made);
        return made >= 0;
      });
      checked(*file_);
    });
  }

  hid_t operator*() const { return *file_; }
  void close() { checked(H5Fclose(file_.release())); }

 private:
  Silence silence_;
  std::shared_ptr<void> alias_;
  Handle file_;
};

Handle create_dataset(hid_t file, const ArrayShare& array, hid_t type) {
  const Handle naming(H5Pcreate(H5P_LINK_CREATE));
  checked(H5Pset_create_intermediate_group(*naming, 1));
  checked(H5Pset_char_encoding(*naming, H5T_CSET_UTF8));
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  checked(H5Pset_fill_time(*creation, H5D_FILL_TIME_NEVER));
  checked(H5Pset_obj_track_times(*creation, false));
  return Handle(H5Dcreate2(file, array.name.c_str(), type, *space_of(array.shape), *naming, *creation, H5P_DEFAULT));
}

void write_dataset(const Communicator& communicator, hid_t file, const ArrayShare& array) {
  const ScalarType scalar = *array.stored_as;
  const Handle type = type_for(scalar);
  const Handle together(H5Pcreate(H5P_DATASET_XFER));
  checked(H5Pset_dxpl_mpio(*together, H5FD_MPIO_COLLECTIVE));
  Handle dataset;
  communicator.agree([&] { dataset = create_dataset(file, array, *type); });
  move_pieces(communicator, slab_of(array), scalar.bytes, [&](const Slab& piece, std::span<std::byte> bytes) {
    communicator.agree([&] { pack_values(part_of(array, piece), scalar, bytes, array.name); });
    checked(H5Dwrite(*dataset, *type, *space_of(piece.counts), *selection(*dataset, piece), *together, bytes.data()));
  });
}

/// Each rank reads by itself, so that one that meets a damaged chunk leaves no other waiting.
void read_dataset(const Communicator& communicator, hid_t file, const ArrayShare& array, const std::string& source) {
  Handle dataset;
  ScalarType scalar;
  std::vector<Index> chunk;
  communicator.agree([&] {
    dataset = Handle(H5Dopen2(file, array.name.c_str(), H5P_DEFAULT));
    scalar = type_in(*dataset);
    chunk = chunk_of(*dataset, source);
  });
  const Handle type = type_for(scalar);
  const auto take = [&](const Slab& piece, std::span<std::byte> bytes) {
    if (bytes.empty()) return;
    checked(H5Dread(*dataset, *type, *space_of(piece.counts), *selection(*dataset, piece), H5P_DEFAULT, bytes.data()));
    unpack_values(bytes, scalar, std::endian::native == std::endian::big, part_of(array, piece), source);
  };
  move_pieces(communicator, slab_of(array), scalar.bytes, take, chunk);
}

}  // namespace

void check_available(const fs::path& /*path*/) {}

FileContents inspect(const fs::path& path) {
  return with_file(path, [&](hid_t file) {
    std::vector<std::string> names;
    const auto note = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* list) {
      static_cast<std::vector<std::string>*>(list)->emplace_back(name);
      return 0;
    };
    checked(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note, &names));
    FileContents contents{.stamp = stamp_in(file)};
    for (const std::string& name : names) {
      if (const auto entry = entry_of(file, name)) contents.arrays.push_back(*entry);
    }
    std::array<char, 64> text{};
    read_attribute(file, "format", *text_type(text.size()), text.data(), 1);
    const std::string_view format = text.data();
    contents.is_as_written = format == format_name && !is_annotated(file, names, contents.arrays);
    refuse_if(format.starts_with(format_family) && format != format_name,
              "{}: its format is {}, and this Halocline reads {}; upgrade it", path.string(), format, format_name);
    return contents;
  });
}

std::optional<ArrayEntry> find(const fs::path& path, const std::string& name) {
  return with_file(path, [&](hid_t file) {
    auto entry = entry_of(file, name);
    if (entry) chunk_of(*Handle(H5Dopen2(file, name.c_str(), H5P_DEFAULT)), fmt::format("{}:{}", path.string(), name));
    return entry;
  });
}

std::vector<double> sample(const fs::path& path, const std::string& name, std::span<const Index> start,
                           std::span<const Index> counts, std::span<const Index> steps) {
  return with_file(path, [&](hid_t file) {
    const Handle dataset(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
    const Slab slab{{start.begin(), start.end()}, {counts.begin(), counts.end()}};
    std::vector<double> values(slab.elements());
    checked(H5Dread(*dataset, H5T_NATIVE_DOUBLE, *space_of(counts), *selection(*dataset, slab, steps), H5P_DEFAULT,
                    values.data()));
    return values;
  });
}

void write(const Communicator& communicator, const fs::path& path, std::span<const ArrayShare> arrays,
           const Stamp& stamp) {
  // HDF5 cannot close a file on a full disk, so its own records get room too. It gives back what it does not use.
  constexpr Index record_bytes = 8 << 10;
  Index bytes = record_bytes;
  for (const ArrayShare& array : arrays) {
    bytes += Slab{.counts = array.shape}.elements() * array.stored_as->bytes +
             record_bytes * (1 + std::ranges::count(array.name, '/'));
  }
  const SharedPendingFile pending(communicator, path, "", bytes);
  pending.fill([&] {
    SharedFile file(communicator, pending.temporary());
    pending.reserve(bytes);  // creating has emptied it
    communicator.agree([&] {
      write_attribute(*file, "format", *text_type(format_name.size() + 1), format_name.data(), 1);
      for_each_attribute(stamp, [&](auto... attribute) { write_attribute(*file, attribute...); });
    });
    for (const ArrayShare& array : arrays) write_dataset(communicator, *file, array);
    communicator.agree([&] { file.close(); });
  });
  pending.commit();
}

void read(const Communicator& communicator, const fs::path& path, std::span<const ArrayShare> arrays) {
  check_visible(communicator, path, path);
  try {
    const Silence silence;
    Handle file;  // without MPI-IO, which cannot read virtual datasets
    communicator.agree([&] { file = Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)); });
    for (const ArrayShare& array : arrays)
      read_dataset(communicator, *file, array, fmt::format("{}:{}", path.string(), array.name));
  } catch (const AgreedError& error) {
    reject("{}: cannot read this as HDF5: {}", path.string(), error.what());
  }
}

}  // namespace halocline::detail::hdf5
