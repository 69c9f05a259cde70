// Fields on disk.

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <halocline/comm/grid_arrays.hpp>

#include "buffers.hpp"

namespace halocline::python {
namespace {

using StampTuple = std::tuple<std::int64_t, double, decltype(Stamp::origin), decltype(Stamp::spacing)>;

StampTuple tuple_of(const Stamp& stamp) { return {stamp.step, stamp.time, stamp.origin, stamp.spacing}; }

/// Collective.
std::vector<NamedArray> name_arrays(const AnyGrid& grid, const std::vector<std::string>& names, const nb::tuple& fields,
                                    Buffers& buffers, Buffers::Access access) {
  convert_together(grid.communicator(), [&] {
    for (const nb::handle field : fields) buffers.add(field, access);
  });
  std::vector<NamedArray> named;
  for (const StepArray& array : buffers.arrays()) named.push_back({names.at(named.size()), array});
  return named;
}

void write_named(const AnyGrid& grid, const std::filesystem::path& path, const std::vector<std::string>& names,
                 const nb::tuple& fields, const StampTuple& stamp) {
  Buffers buffers;
  const std::vector<NamedArray> named = name_arrays(grid, names, fields, buffers, Buffers::Access::read);
  const auto& [step, time, origin, spacing] = stamp;
  const nb::gil_scoped_release unlocked;
  write_grid_arrays(grid, path, named, {step, time, origin, spacing});
}

StampTuple read_named(const AnyGrid& grid, const std::filesystem::path& path, const std::vector<std::string>& names,
                      const nb::tuple& fields) {
  Buffers buffers;
  const std::vector<NamedArray> named = name_arrays(grid, names, fields, buffers, Buffers::Access::write);
  const nb::gil_scoped_release unlocked;
  return tuple_of(read_grid_arrays(grid, path, named));
}

nb::list list_arrays(const std::filesystem::path& path) {
  nb::list all;
  for (const auto& [name, shape, type] : inspect_arrays(path).arrays)
    all.append(nb::make_tuple(name, shape, type.name()));
  return all;
}

}  // namespace

void bind_files(nb::module_& module) {
  module.def("write_fields", write_named);
  module.def("read_fields", read_named);
  module.def("list_arrays", list_arrays);
}

}  // namespace halocline::python
