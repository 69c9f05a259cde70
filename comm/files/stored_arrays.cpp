#include <algorithm>
#include <set>

#include <halocline/base/npy.hpp>
#include <halocline/base/refusal.hpp>
#include <halocline/comm/codec.hpp>
#include <halocline/comm/stored_arrays.hpp>

#include "detail/convert.hpp"
#include "detail/flat_file.hpp"
#include "detail/hdf5.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;

FlatLayout layout_in(const NpyHeader& header) {
  return {header.data_offset,
          {static_cast<ScalarType::Kind>(header.scalar.kind), header.scalar.bytes},
          header.scalar.big_endian,
          header.fortran_order ? AxisOrder::fortran : AxisOrder::c};
}

NpyHeader header_in(const fs::path& path) { return inspect_npy(path, NpyTypes::numbers_or_complex); }

std::string label_of(const fs::path& path, const std::string& name) {
  return name.empty() ? path.string() : fmt::format("{}:{}", path.string(), name);
}

ArrayEntry choose_array(const FileContents& contents, const fs::path& path, std::string name) {
  constexpr std::size_t most_listed = 12;
  name.erase(0, name.find_first_not_of('/'));
  const std::vector<ArrayEntry>& arrays = contents.arrays;
  if (arrays.size() == 1 && arrays[0].name.empty()) return arrays[0];
  if (arrays.size() == 1 && name.empty()) name = arrays[0].name;
  if (const auto found = detail::hdf5::find(path, name)) return *found;
  refuse_if(arrays.empty(), "{}: it has no dataset", path.string());
  std::vector<std::string> names;
  for (const ArrayEntry& array : std::span(arrays).first(std::min(arrays.size(), most_listed)))
    names.push_back(name.empty() ? label_of(path.filename(), array.name) : array.name);
  if (arrays.size() > most_listed) names.push_back(fmt::format("and {} more", arrays.size() - most_listed));
  reject("{}: {} {}", path.string(),
         name.empty() ? "it has several datasets; name one of" : fmt::format("it has no dataset '{}', only", name),
         joined(names, ", "));
}

void check_readable(const ArrayEntry& stored, const ArrayShare& wanted, bool reversed, const fs::path& path) {
  const std::string label = label_of(path, stored.name);
  std::vector<Index> shape = stored.shape;
  if (reversed) std::ranges::reverse(shape);
  const bool turned = std::equal(shape.rbegin(), shape.rend(), wanted.shape.begin(), wanted.shape.end());
  refuse_if(shape != wanted.shape, "{}: its shape{} is {}, but that of the whole field is {}{}", label,
            reversed ? ", in Fortran's order," : "", shape.empty() ? "that of one value" : joined(shape, "x"),
            joined(wanted.shape, "x"), turned ? "; its axes seem to be the other way round" : "");
  refuse_if(!stored.type.is_number() || !detail::converts(stored.type, wanted.own.type),
            "{}: it holds {}, which cannot be read as {}", label, stored.type.name(), wanted.own.type.name());
}

/// Collective.
void check_shares(const Communicator& communicator, const fs::path& path, std::span<const ArrayShare> arrays) {
  std::vector<std::string> parts;
  for (const ArrayShare& array : arrays)
    parts.push_back(fmt::format("'{}' of {} {}", array.name, joined(array.shape, "x"), array.own.type.name()));
  const std::string ours = fmt::format("{} with {}", path.string(), joined(parts, ", "));
  const std::string roots = communicator.broadcast(ours);
  communicator.agree([&] {
    refuse_if(ours != roots, "rank 0 names {}, but rank {} names {}", roots, communicator.rank(), ours);
    for (const ArrayShare& array : arrays) {
      const AnyArray& own = array.own;
      refuse_if(!own.type.is_number(), "{}: {} cannot be stored", label_of(path, array.name), own.type.name());
      bool fits = own.rank > 0 && std::ssize(array.shape) == own.rank && std::ssize(array.start) == own.rank;
      for (int axis = 0; fits && axis < own.rank && own.elements() > 0; ++axis)
        fits = array.start[axis] >= 0 && array.start[axis] + own.extents[axis] <= array.shape[axis];
      refuse_if(!fits, "{}: rank {}'s part lies outside the array", label_of(path, array.name), communicator.rank());
    }
  });
}

/// Files have logical values of only one byte.
ScalarType stored_type(const ArrayShare& array) {
  const ScalarType type = array.stored_as.value_or(array.own.type);
  refuse_if(!type.is_number() || !detail::converts(array.own.type, type), "{} cannot be stored as {}",
            array.own.type.name(), type.name());
  return {type.kind, type.kind == ScalarType::Kind::logical ? 1 : type.bytes};
}

void write_npy(const Communicator& communicator, const fs::path& path, std::span<const ArrayShare> arrays,
               const Stamp& stamp, AxisOrder order) {
  const std::string name = path.filename();
  refuse_if(has_hdf5_name(name.substr(0, name.find(':'))), "{}: give a dataset's name with its field, not in the path",
            path.string());
  refuse_if(arrays.size() != 1, "{}: a .npy file holds one array, not {}; name a .h5 file", path.string(),
            arrays.size());
  refuse_if(stamp != Stamp{}, "{}: a .npy file holds no step, time, origin or spacing; name a .h5 file", path.string());
  const ScalarType type = stored_type(arrays[0]);
  const NpyScalar scalar{static_cast<char>(type.kind), type.bytes};
  write_flat(communicator, path, format_npy_header(arrays[0].shape, scalar, order == AxisOrder::fortran), arrays[0],
             order);
}

}  // namespace

void write_flat(const Communicator& communicator, const fs::path& path, std::string_view header,
                const ArrayShare& array, AxisOrder order) {
  const ArrayShare share = detail::in_file_order(array, order);
  const ScalarType type = stored_type(share);
  const auto give = [&](const detail::Slab& piece, std::span<std::byte> bytes) {
    detail::pack_values(detail::part_of(share, piece), type, bytes, path);
  };
  detail::write_pieces(communicator, path, header, {std::ssize(header), type.bytes, share.shape},
                       detail::slab_of(share), give)
      .commit();
}

void read_flat(const Communicator& communicator, const fs::path& path, const FlatLayout& layout,
               const ArrayShare& array) {
  const ArrayShare share = detail::in_file_order(array, layout.order);
  const auto take = [&](const detail::Slab& piece, std::span<std::byte> bytes) {
    detail::unpack_values(bytes, layout.type, layout.big_endian, detail::part_of(share, piece), path);
  };
  detail::read_pieces(communicator, path, {layout.offset, layout.type.bytes, share.shape}, detail::slab_of(share),
                      take);
}

void write_arrays(const Communicator& communicator, const fs::path& path, std::span<const ArrayShare> arrays,
                  const Stamp& stamp, AxisOrder order) {
  check_shares(communicator, path, arrays);
  const Stamp roots = from_root(communicator, [&] { return stamp; });
  if (!has_hdf5_name(path)) return write_npy(communicator, path, arrays, roots, order);
  std::vector<ArrayShare> shares;
  std::set<std::string> names;
  for (const ArrayShare& array : arrays) {
    refuse_if(array.name.empty(), "{}: each dataset needs a name", path.string());
    for (const std::string& other : names) {
      refuse_if(other == array.name, "{}: two datasets are named '{}'", path.string(), other);
      refuse_if(other.starts_with(array.name + '/') || array.name.starts_with(other + '/'),
                "{}: '{}' and '{}' cannot both be datasets, since one is the other's group", path.string(), other,
                array.name);
    }
    names.insert(array.name);
    shares.emplace_back(detail::in_file_order(array, order)).stored_as = stored_type(array);
  }
  detail::hdf5::write(communicator, path, shares, roots);
}

Stamp read_arrays(const Communicator& communicator, const fs::path& path, std::span<const ArrayShare> arrays,
                  AxisOrder order) {
  check_shares(communicator, path, arrays);
  const bool hdf5 = from_root(communicator, [&] { return is_hdf5(path); });
  refuse_if(!hdf5 && arrays.size() != 1, "{}: a .npy file holds one array, not {}", path.string(), arrays.size());
  std::vector<std::string> names;  // on rank 0
  const Stamp stamp = from_root(communicator, [&] {
    const FileContents contents = inspect_arrays(path);
    for (const ArrayShare& array : arrays) {
      const ArrayEntry entry = choose_array(contents, path, array.name);
      check_readable(entry, array, hdf5 && order == AxisOrder::fortran, path);
      names.push_back(entry.name);
    }
    return contents.stamp;
  });
  if (!hdf5) {
    read_flat(communicator, path, from_root(communicator, [&] { return layout_in(header_in(path)); }), arrays[0]);
    return stamp;
  }
  std::vector<ArrayShare> shares;
  for (const std::string& name : from_root(communicator, [&] { return names; }))
    shares.emplace_back(detail::in_file_order(arrays[shares.size()], order)).name = name;
  detail::hdf5::read(communicator, path, shares);
  return stamp;
}

bool has_hdf5_name(const fs::path& path) {
  const std::string extension = lower_case(path.extension().string());
  return extension == ".h5" || extension == ".hdf5";
}

bool is_hdf5(const fs::path& path) {
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return has_hdf5_name(path);
  const std::string start = read_bytes(path, 6);  // HDF5's mark may also come after a block of the user's
  return start == "\x89HDF\r\n" || (has_hdf5_name(path) && start != "\x93NUMPY");
}

void check_format_available(const fs::path& path) {
  if (has_hdf5_name(path)) detail::hdf5::check_available(path);
}

FileContents inspect_arrays(const fs::path& path) {
  if (std::error_code ignored; fs::is_other(path, ignored)) reject("{}: it must be a regular file", path.string());
  read_bytes(path, 1);  // which says best why it cannot be read
  if (is_hdf5(path)) return detail::hdf5::inspect(path);
  const NpyHeader header = header_in(path);
  return {{{"", header.shape, layout_in(header).type}}};
}

ArrayEntry find_array(const fs::path& path, const std::string& name) {
  return choose_array(inspect_arrays(path), path, name);
}

std::vector<double> sample_array(const fs::path& path, const std::string& name, std::span<const Index> start,
                                 std::span<const Index> counts, std::span<const Index> steps) {
  const ArrayEntry entry = find_array(path, name);
  refuse_if(!entry.type.is_number() || entry.type.kind == ScalarType::Kind::complex,
            "{}: it holds {}, not real numbers", label_of(path, entry.name), entry.type.name());
  if (is_hdf5(path)) return detail::hdf5::sample(path, entry.name, start, counts, steps);
  const NpyHeader header = header_in(path);
  const Index axes = std::ssize(header.shape);
  std::vector<Index> strides(axes);
  for (Index pace = 0, stride = header.element_bytes; pace < axes; ++pace) {
    const Index axis = header.fortran_order ? pace : axes - 1 - pace;
    strides[axis] = std::exchange(stride, stride * header.shape[axis]);
  }
  InputFile file(path);
  std::vector<double> values(detail::Slab{.counts = {counts.begin(), counts.end()}}.elements());
  for (Index number = 0; double& value : values) {
    Index offset = header.data_offset;
    for (Index axis = axes - 1, rest = number++; axis >= 0; rest /= counts[axis--])
      offset += (start[axis] + rest % counts[axis] * steps[axis]) * strides[axis];
    file.seek(offset);
    const std::string bytes = file.read(header.element_bytes);
    refuse_if(std::ssize(bytes) < header.element_bytes, "{}: it is cut short", path.string());
    value = header.scalar.load(reinterpret_cast<const std::byte*>(bytes.data()));
  }
  return values;
}

}  // namespace halocline
