#include "field_checks.hpp"

#include <fmt/ranges.h>

#include <halocline/base/refusal.hpp>

#include "arrangement.hpp"

namespace halocline::stencil {
namespace {

template <class T>
void check_walls(const Setting& setting, const Form& form, std::size_t field, const Walls<T>& walls) {
  refuse_if(!setting.shape.past_edges && any_wall(form, setting.decomposition, walls, is_kept),
            "field {} needs a boundary condition at every wall, since its grid has no ghosts past its edges", field);
  for (int axis = 0; axis < form.dimensions; ++axis) {
    const Index cells = setting.decomposition.domain().extent(axis);
    for (const WallRule& rule : walls.rules[memory_axis(axis, form.dimensions, form.first_axis_fastest)]) {
      refuse_if(
          !setting.decomposition.periodic(axis) && rule.kind == WallRule::Kind::mirror && cells < form.reach[axis],
          "{} layers of ghosts cannot mirror the {} cell(s) that the grid has along axis {}", form.reach[axis], cells,
          axis);
    }
  }
}

template <class T>
void check_own(const Setting& setting, const Form& form, std::span<const Argument<T>> fields, bool reduces) {
  const Point wanted = padded_block(setting.decomposition, setting.world.rank(), setting.shape).extents();
  const auto text = [&](const Point& extents) {
    return fmt::to_string(fmt::join(extents.begin(), extents.begin() + form.dimensions, " x "));
  };
  for (std::size_t field = 0; field < fields.size(); ++field) {
    if (fields[field].extents != wanted) {
      reject("field {} has {} cells, but rank {}'s block of the grid has {} with its ghosts", field,
             text(fields[field].extents), setting.world.rank(), text(wanted));
    }
    for (std::size_t earlier = 0; earlier < field && !reduces && !fields[field].array.held.empty(); ++earlier) {
      refuse_if(form.fields[earlier].role != Role::constant && fields[earlier].array.data == fields[field].array.data,
                "fields {} and {} are the same View, and the first of them changes", earlier, field);
    }
    if (form.fields[field].spread) check_walls(setting, form, field, fields[field].walls);
  }
}

template <class T>
bool is_packed(const Array<T>& array) {
  const Point wanted = Array<T>::packed(nullptr, array.held).strides;
  for (int axis = 0; axis < max_dimensions && !array.held.empty(); ++axis) {
    if (array.held.extent(axis) > 1 && array.strides[axis] != wanted[axis]) return false;
  }
  return true;
}

}  // namespace

template <class T>
bool check_fields(const Setting& setting, const Form& form, std::span<const Argument<T>> fields, bool reduces) {
  // One reduction serves, unless something is wrong.
  enum Finding : std::int64_t { packed, strided, wrong };
  std::int64_t finding = packed;
  for (std::size_t field = 0; field < fields.size(); ++field) {
    // A reduction fills the ghosts of its first field, which must then be no other's.
    const bool shared = field > 0 && !fields[0].array.held.empty() && fields[field].array.data == fields[0].array.data;
    if (!is_packed(fields[field].array) || shared || !fields[0].writable) finding = strided;
  }
  try {
    check_own(setting, form, fields, reduces);
  } catch (const InputError&) {
    finding = wrong;
  }
  finding = setting.world.all_reduce(finding, Reduction::max);
  if (finding == wrong) setting.world.agree([&] { check_own(setting, form, fields, reduces); });
  return finding == packed;
}

template bool check_fields(const Setting&, const Form&, std::span<const Argument<float>>, bool);
template bool check_fields(const Setting&, const Form&, std::span<const Argument<double>>, bool);

}  // namespace halocline::stencil
