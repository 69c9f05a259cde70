#pragma once

// A grid's fields on disk, as .npy or HDF5. Any layout reads what any other has written.

#include <functional>
#include <string>
#include <vector>

#include <halocline/comm/field.hpp>
#include <halocline/comm/grid_arrays.hpp>

namespace halocline {

/// A field, with the name of its dataset: by default its View's label.
class NamedField {
 public:
  template <HaloField Field>
  NamedField(const Field& field)  // NOLINT(google-explicit-constructor)
      : NamedField(detail::view_of(field).label(), field) {}

  /// One on a device goes through a copy on the host, and must have no gaps.
  template <HaloField Field>
  NamedField(std::string name, const Field& field) {
    using View = detail::ViewOf<Field>;
    const View& view = detail::view_of(field);
    const auto mirror = Kokkos::create_mirror_view(Kokkos::HostSpace(), view);
    copy_ = [=](bool to_host) {
      Kokkos::fence();
      if (mirror.data() != view.data()) to_host ? Kokkos::deep_copy(mirror, view) : Kokkos::deep_copy(view, mirror);
    };
    array_ = {std::move(name),
              {mirror.data(), ScalarType::of<typename View::value_type>(), static_cast<int>(View::rank),
               detail::Unwrap<Field>::components_first}};
    for (int axis = 0; axis < static_cast<int>(View::rank); ++axis) {
      array_.field.extents[axis] = static_cast<Index>(mirror.extent(axis));
      array_.field.stride_bytes[axis] = static_cast<Index>(mirror.stride(axis)) * array_.field.type.bytes;
    }
  }

  static std::vector<NamedArray> on_host(const std::vector<NamedField>& fields) {
    std::vector<NamedArray> arrays;
    for (const NamedField& field : fields) {
      field.copy_(true);
      arrays.push_back(field.array_);
    }
    return arrays;
  }

  void put_back() const { copy_(false); }

 private:
  NamedArray array_;
  std::function<void(bool to_host)> copy_;
};

/// Collective. Writes the fields' own points, and replaces the file whole or not at all. NAME.h5 gets a dataset for
/// each, the stamp, and NAME.xmf for ParaView; any other name is a .npy file of one field.
inline void write_fields(const AnyGrid& grid, const std::filesystem::path& path, const std::vector<NamedField>& fields,
                         const Stamp& stamp = {}) {
  write_grid_arrays(grid, path, NamedField::on_host(fields), stamp);
}

/// Collective. Fills their own points, and leaves the ghosts as they are.
inline Stamp read_fields(const AnyGrid& grid, const std::filesystem::path& path,
                         const std::vector<NamedField>& fields) {
  const Stamp stamp = read_grid_arrays(grid, path, NamedField::on_host(fields));
  for (const NamedField& field : fields) field.put_back();
  return stamp;
}

}  // namespace halocline
