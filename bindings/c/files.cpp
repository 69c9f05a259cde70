// Fields on disk.

#include <halocline/comm/grid_arrays.hpp>

#include "calls.hpp"

namespace halocline::c {
namespace {

/// Collective.
std::vector<NamedArray> named_arrays(const AnyGrid& grid, const char* path, int count, const char* const* names,
                                     const halocline_array* fields) {
  grid.communicator().agree([&] { refuse_if(path == nullptr, "the path is null"); });
  std::vector<NamedArray> named;
  for (const StepArray& field : convert_together(grid.communicator(), count, fields)) {
    const char* const name = names == nullptr ? nullptr : names[named.size()];
    named.push_back({name == nullptr ? "" : name, field});
  }
  return named;
}

Stamp stamp_from(const halocline_stamp& stamp, int dimensions) {
  Stamp result{stamp.step, stamp.time};
  for (int axis = 0; axis < dimensions; ++axis) {
    result.origin[axis] = stamp.origin[axis];
    if (stamp.spacing[axis] != 0) result.spacing[axis] = stamp.spacing[axis];
  }
  return result;
}

}  // namespace

extern "C" {

int halocline_write_fields(const halocline_grid* grid, const char* path, int count, const char* const* names,
                           const halocline_array* fields, const halocline_stamp* stamp) {
  return guarded([&] {
    const auto& [cells, order] = given(grid, "grid");
    const std::vector<NamedArray> named = named_arrays(cells, path, count, names, fields);
    write_grid_arrays(cells, path, named, stamp == nullptr ? Stamp{} : stamp_from(*stamp, cells.dimensions()), order);
  });
}

int halocline_read_fields(const halocline_grid* grid, const char* path, int count, const char* const* names,
                          const halocline_array* fields, halocline_stamp* stamp) {
  return guarded([&] {
    const auto& [cells, order] = given(grid, "grid");
    const std::vector<NamedArray> named = named_arrays(cells, path, count, names, fields);
    const Stamp found = read_grid_arrays(cells, path, named, order);
    if (stamp == nullptr) return;
    *stamp = {found.step, found.time};
    std::ranges::copy(found.origin, stamp->origin);
    std::ranges::copy(found.spacing, stamp->spacing);
  });
}

}  // extern "C"
}  // namespace halocline::c
