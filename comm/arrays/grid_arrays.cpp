#include <halocline/base/files.hpp>
#include <halocline/base/refusal.hpp>
#include <halocline/comm/grid_arrays.hpp>

#include "detail/typed.hpp"
#include "detail/xdmf.hpp"
#include "fields/detail/field_checks.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;

int first_cell_axis(const AnyGrid& grid, const AnyArray& field) {
  return field.components_first ? field.rank - grid.dimensions() : 0;
}

/// For a grid that is staggered as the field is.
AnyArray without_ghosts(const AnyGrid& grid, const AnyArray& field) {
  const Box own = relative_to(grid.block(), grid.padded_block().lo);
  const Point counts = own.empty() ? Point{} : own.extents();
  return field.part(std::span(own.lo).first(grid.dimensions()), std::span(counts).first(grid.dimensions()),
                    first_cell_axis(grid, field));
}

/// Collective.
std::vector<detail::PlacedArray> place_fields(const AnyGrid& grid, std::span<const NamedArray> fields) {
  std::vector<detail::FieldRef> refs;
  for (const NamedArray& named : fields) refs.push_back(detail::refer_to_array(named.field));
  const AnyGrid cells = grid.staggered(false);
  const Point extents = cells.padded_block().extents();
  const std::vector<detail::AgreedField> agreed = detail::agree_on_fields(
      grid.communicator(), refs,
      {.extents = std::span(extents).first(grid.dimensions()), .idle = cells.block().empty(), .may_stagger = true});

  std::vector<detail::PlacedArray> placed;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const auto& [name, field, stored_as] = fields[i];
    const AnyGrid points = grid.staggered(agreed[i].staggered);
    const int first = first_cell_axis(grid, field);
    ArrayShare share{name, std::vector(field.extents.begin(), field.extents.begin() + field.rank),
                     std::vector<Index>(field.rank), without_ghosts(points, field), stored_as};
    std::copy_n(points.domain().hi.begin(), grid.dimensions(), share.shape.begin() + first);
    std::copy_n(points.block().lo.begin(), grid.dimensions(), share.start.begin() + first);
    placed.push_back({std::move(share), first, agreed[i].staggered});
  }
  return placed;
}

std::vector<ArrayShare> shares_in(const std::vector<detail::PlacedArray>& placed) {
  std::vector<ArrayShare> shares;
  for (const detail::PlacedArray& array : placed) shares.push_back(array.share);
  return shares;
}

}  // namespace

AnyArray own_points(const AnyGrid& grid, const AnyArray& field) {
  const AnyGrid cells = grid.staggered(false);
  const Point wanted = cells.padded_block().extents();
  PerAxis<bool> staggered = false;
  bool fits = field.rank >= grid.dimensions();
  for (int axis = 0; fits && axis < grid.dimensions() && !cells.block().empty(); ++axis) {
    const Index more = field.extents[first_cell_axis(grid, field) + axis] - wanted[axis];
    staggered[axis] = more == 1;
    fits = more == 0 || more == 1;
  }
  refuse_if(!fits, "rank {} has a field of {}, but with its ghosts it should have {} cells", grid.communicator().rank(),
            joined(std::span(field.extents).first(field.rank), "x"),
            joined(std::span(wanted).first(grid.dimensions()), "x"));
  return without_ghosts(grid.staggered(staggered), field);
}

void write_grid_arrays(const AnyGrid& grid, const fs::path& path, std::span<const NamedArray> fields,
                       const Stamp& stamp, AxisOrder order) {
  const Communicator& communicator = grid.communicator();
  const std::vector<detail::PlacedArray> placed = place_fields(grid, fields);
  std::optional<PendingFile> xdmf;  // ready before the old data goes
  communicator.agree([&] {
    if (communicator.rank() != 0 || !has_hdf5_name(path)) return;
    check_writable(path);
    std::error_code ignored;
    refuse_if(fs::exists(xdmf_path(path), ignored) && !is_our_xdmf(xdmf_path(path)),
              "{}: this would overwrite a file that Halocline did not write; remove it, or name another",
              xdmf_path(path).string());
    xdmf.emplace(xdmf_path(path)).write(detail::format_xdmf(path.filename(), grid.dimensions(), placed, stamp, order));
  });
  write_arrays(communicator, path, shares_in(placed), stamp, order);
  communicator.agree([&] {
    if (xdmf) xdmf->commit();
  });
}

Stamp read_grid_arrays(const AnyGrid& grid, const fs::path& path, std::span<const NamedArray> fields, AxisOrder order) {
  return read_arrays(grid.communicator(), path, shares_in(place_fields(grid, fields)), order);
}

fs::path xdmf_path(const fs::path& hdf5_path) { return fs::path(hdf5_path).replace_extension(".xmf"); }

bool is_our_xdmf(const fs::path& path) {
  return fs::is_regular_file(path) && read_bytes(path, detail::xdmf_start.size()) == detail::xdmf_start;
}

}  // namespace halocline
