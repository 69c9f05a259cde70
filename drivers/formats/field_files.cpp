#include "formats/field_files.hpp"

#include <halocline/base/refusal.hpp>
#include <halocline/comm/grid_arrays.hpp>

namespace halocline::drivers {

ArrayPlace::ArrayPlace(const std::string& text, std::string usual_name)
    : path_(text), written_name_(std::move(usual_name)) {
  for (auto colon = text.find(':'); colon != std::string::npos; colon = text.find(':', colon + 1)) {
    if (!has_hdf5_name(text.substr(0, colon))) continue;
    path_ = text.substr(0, colon);
    name_ = text.substr(std::min(text.find_first_not_of('/', colon + 1), text.size()));
  }
  if (!name_.empty()) written_name_ = name_;
}

std::vector<Index> ArrayPlace::stored_shape() const {
  return is_hdf5(path_) ? find_array(path_, name_).shape : inspect_npy(path_, NpyTypes::floats).shape;
}

Output ArrayPlace::output() const {
  if (!has_hdf5_name(path_)) return npy_output(path_);
  check_format_available(path_);
  const auto holds_no_more = [name = written_name_](const std::filesystem::path& file) {
    try {
      const FileContents contents = inspect_arrays(file);
      return contents.is_as_written && contents.arrays.size() == 1 && contents.arrays[0].name == name;
    } catch (const InputError&) {
      return false;
    }
  };
  return {path_,
          {fmt::format("Halocline's HDF5 file of only the dataset '{}', with nothing added", written_name_),
           holds_no_more}};
}

std::vector<Output> ArrayPlace::field_outputs() const {
  if (!has_hdf5_name(path_)) return {output()};
  return {output(), {xdmf_path(path_), {"Halocline's XDMF file", is_our_xdmf}}};
}

Stamp ArrayPlace::read(const Communicator& world, const std::vector<Index>& shape, const ArrayPart& part) const {
  return read_arrays(world, path_, std::array{share_of(part, shape, name_)});
}

void ArrayPlace::write(const Communicator& world, const std::vector<Index>& shape, const ArrayPart& part) const {
  write_arrays(world, path_, std::array{share_of(part, shape, written_name_)});
}

void ArrayPlace::write_field(const Communicator& world, const Decomposition& decomposition, const ArrayPart& part,
                             const Stamp& stamp) const {
  const Point extents = decomposition.domain().hi;
  const ArrayShare share = share_of(part, {extents.begin(), extents.begin() + decomposition.dimensions()});
  write_grid_arrays(AnyGrid(world, decomposition, {.width = 0}), path_,
                    std::array{NamedArray{written_name_, share.own, share.stored_as}},
                    has_hdf5_name(path_) ? stamp : Stamp{});
}

}  // namespace halocline::drivers
