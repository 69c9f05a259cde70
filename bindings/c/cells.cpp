// Grids and index lists.

#include <halocline/comm/from_mpi.hpp>
#include <halocline/comm/grid_arrays.hpp>

#include "calls.hpp"

namespace halocline::c {
namespace {

GridOptions options_from(const halocline_grid_options& options, int dimensions) {
  refuse_if(!options.from_defaults, "a grid's options must begin as halocline_grid_defaults(), not as zeros");
  GridOptions result{.corners = options.corners,
                     .ghosts_past_edges = options.ghosts_past_edges,
                     .node_aware = options.node_aware,
                     .cut_last_axis_first = options.fortran_order};
  const auto width = [](Index layers) { return layers == HALOCLINE_SAME_WIDTH ? same_width : layers; };
  for (int axis = 0; axis < dimensions; ++axis) {
    result.halo_width[axis] = options.halo_width[axis];
    result.lower_width[axis] = width(options.lower_width[axis]);
    result.upper_width[axis] = width(options.upper_width[axis]);
    result.blocks[axis] = options.blocks[axis];
    result.periodic[axis] = options.periodic[axis];
  }
  return result;
}

void check_axes(int dimensions, const int64_t* numbers, const char* name) {
  refuse_if(dimensions < 1 || dimensions > max_dimensions, "a grid has 1 to 3 dimensions, not {}", dimensions);
  list_of(numbers, dimensions, name);
}

halocline_grid checked_grid(AnyGrid cells, const halocline_grid_options& options) {
  cells.check_agreed();
  return {std::move(cells), options.fortran_order ? AxisOrder::fortran : AxisOrder::c};
}

halocline_box box_from(const Box& box) {
  return {{box.lo[0], box.lo[1], box.lo[2]}, {box.hi[0], box.hi[1], box.hi[2]}};
}

halocline_array field_of(void* data, halocline_type type, std::span<const Index> cells, int components,
                         AxisOrder order) {
  std::array<Index, max_dimensions + 1> extents{};
  *std::ranges::copy(cells, extents.begin()).out = components;
  return dense_array(data, type, std::span(extents).first(cells.size() + (components == 0 || components == 1 ? 0 : 1)),
                     order);
}

}  // namespace

extern "C" {

halocline_grid_options halocline_grid_defaults() {
  constexpr Index same = HALOCLINE_SAME_WIDTH;
  return {.halo_width = {1, 1, 1},
          .lower_width = {same, same, same},
          .upper_width = {same, same, same},
          .ghosts_past_edges = true,
          .node_aware = true,
          .from_defaults = true};
}

int halocline_grid_create(MPI_Comm comm, int dimensions, const int64_t* extents, const halocline_grid_options* options,
                          halocline_grid** grid) {
  return create(grid, [&] {
    const halocline_grid_options chosen = options != nullptr ? *options : halocline_grid_defaults();
    const Communicator communicator = guest::of_mpi(comm);
    std::optional<AnyGrid> cells;
    communicator.agree([&] {
      check_axes(dimensions, extents, "extents");
      cells.emplace(communicator, std::span(extents, dimensions), options_from(chosen, dimensions));
    });
    return checked_grid(*cells, chosen);
  });
}

int halocline_grid_from_own_block(MPI_Comm comm, int dimensions, const int64_t* lo, const int64_t* hi,
                                  const halocline_grid_options* options, halocline_grid** grid) {
  return create(grid, [&] {
    const halocline_grid_options chosen = options != nullptr ? *options : halocline_grid_defaults();
    const Communicator communicator = guest::of_mpi(comm);
    GridOptions wanted;
    communicator.agree([&] {
      check_axes(dimensions, lo, "lo");
      check_axes(dimensions, hi, "hi");
      wanted = options_from(chosen, dimensions);
    });
    return checked_grid(
        AnyGrid::from_own_block(communicator, std::span(lo, dimensions), std::span(hi, dimensions), wanted), chosen);
  });
}

int halocline_grid_staggered(const halocline_grid* grid, const bool* axes, halocline_grid** staggered) {
  return create(staggered, [&] {
    const auto& [cells, order] = given(grid, "grid");
    PerAxis<bool> between = false;
    for (int axis = 0; const bool is_staggered : list_of(axes, cells.dimensions(), "axes"))
      between[axis++] = is_staggered;
    return halocline_grid{cells.staggered(between), order};
  });
}

int halocline_grid_get_info(const halocline_grid* grid, halocline_grid_info* info) {
  return guarded([&] {
    const AnyGrid& cells = given(grid, "grid").cells;
    given(info, "info") = {cells.dimensions(), box_from(cells.block()), box_from(cells.padded_block()),
                           box_from(cells.interior_block())};
  });
}

halocline_array halocline_grid_field(const halocline_grid* grid, void* data, halocline_type type, int components) {
  if (grid == nullptr) return {};
  const Point extents = grid->cells.padded_block().extents();
  return field_of(data, type, std::span(extents).first(grid->cells.dimensions()), components, grid->order);
}

int halocline_grid_own_points(const halocline_grid* grid, const halocline_array* field, halocline_array* own) {
  return guarded([&] {
    StepArray whole;
    convert(given(field, "field"), 0, whole);
    const AnyArray part = own_points(given(grid, "grid").cells, whole);
    given(own, "own") = *field;
    own->data = part.data;
    std::ranges::copy(part.extents, own->extents);
  });
}

void halocline_grid_free(halocline_grid** grid) { destroy(grid); }

int halocline_index_map_create(MPI_Comm comm, int64_t owned_count, const int64_t* owned_ids, int64_t needed_count,
                               const int64_t* needed_ids, halocline_index_map** map) {
  return create(map, [&] {
    const Communicator communicator = guest::of_mpi(comm);
    std::span<const Index> owned;
    std::span<const Index> needed;
    communicator.agree([&] {
      owned = list_of(owned_ids, owned_count, "owned_ids");
      needed = list_of(needed_ids, needed_count, "needed_ids");
    });
    return halocline_index_map{{communicator, owned, needed}};
  });
}

int64_t halocline_index_map_find(const halocline_index_map* map, int64_t id) {
  return map == nullptr ? -1 : map->cells.find(id).value_or(-1);
}

halocline_array halocline_index_map_field(const halocline_index_map* map, void* data, halocline_type type,
                                          int components) {
  if (map == nullptr) return {};
  return field_of(data, type, std::array{map->cells.size()}, components, AxisOrder::c);
}

void halocline_index_map_free(halocline_index_map** map) { destroy(map); }

}  // extern "C"
}  // namespace halocline::c
