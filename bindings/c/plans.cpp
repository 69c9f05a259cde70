// Plans, their steps and boundary conditions.

#include "calls.hpp"

namespace halocline::c {
namespace {

template <class Cells>
halocline_halo make_halo(const Cells& cells, int dimensions, int count, const halocline_array* like,
                         const halocline_halo_options* options) {
  constexpr std::array transports{Transport::automatic, Transport::window, Transport::message};
  const halocline_halo_options chosen = options != nullptr ? *options : halocline_halo_options{};
  const Communicator& communicator = cells.communicator();
  std::vector<StepArray> arrays = convert_together(communicator, count, like);
  for (StepArray& array : arrays) array.walls = nullptr;
  communicator.agree([&] {
    refuse_if(chosen.transport < 0 || chosen.transport >= std::ssize(transports), "{} is not a transport",
              chosen.transport);
  });
  HaloOptions wanted{transports[chosen.transport], chosen.shifts ? HaloOrder::shifts : HaloOrder::together};
  if (chosen.machine != nullptr) wanted.machine = read_machine(communicator, chosen.machine);
  return {{cells, arrays, wanted, chosen.threads == 0 ? 1 : chosen.threads}, dimensions, arrays};
}

ArrayHalo& start_step(halocline_halo* handle, std::optional<Reduction> reduction, int count,
                      const halocline_array* fields) {
  halocline_halo& halo = given(handle, "halo");
  const std::size_t size = list_of(fields, count, "fields").size();
  for (std::size_t number = 0; number < size; ++number) convert(fields[number], number, halo.array(number));
  halo.plan.start(std::span(halo.arrays).first(size), reduction, halo.depth ? &*halo.depth : nullptr);
  return halo.plan;
}

Condition condition_from(int condition, std::span<const double> numbers) {
  if (condition == HALOCLINE_VALUE) return Condition::with(Condition::Kind::value, numbers);
  if (condition == HALOCLINE_MIRROR)
    return numbers.empty() ? Condition::mirror() : Condition::with(Condition::Kind::mirror, numbers);
  refuse_if(condition != HALOCLINE_NO_CONDITION && condition != HALOCLINE_ZERO_GRADIENT,
            "{} is not a boundary condition", condition);
  refuse_if(!numbers.empty(), "only a value and a mirror take numbers");
  return condition == HALOCLINE_ZERO_GRADIENT ? Condition::zero_gradient() : Condition{};
}

}  // namespace

extern "C" {

int halocline_boundary_create(halocline_boundary** boundary) {
  return create(boundary, [] { return halocline_boundary{}; });
}

int halocline_boundary_set(halocline_boundary* boundary, int axis, int side, int condition, int count,
                           const double* numbers) {
  return guarded([&] {
    Conditions& conditions = given(boundary, "boundary").conditions;
    refuse_if(axis < HALOCLINE_ALL || axis >= max_dimensions, "a boundary has no axis {}", axis);
    refuse_if(side < HALOCLINE_ALL || side > HALOCLINE_UPPER, "{} is not a side", side);
    const Condition wanted = condition_from(condition, list_of(numbers, count, "numbers"));
    for (int wall = 0; wall < 2 * max_dimensions; ++wall) {
      if ((axis == HALOCLINE_ALL || axis == wall / 2) && (side == HALOCLINE_ALL || side == wall % 2))
        conditions[wall / 2][wall % 2] = wanted;
    }
  });
}

void halocline_boundary_free(halocline_boundary** boundary) { destroy(boundary); }

int halocline_halo_create(const halocline_grid* grid, int count, const halocline_array* like,
                          const halocline_halo_options* options, halocline_halo** halo) {
  return create(halo, [&] {
    const AnyGrid& cells = given(grid, "grid").cells;
    return make_halo(cells, cells.dimensions(), count, like, options);
  });
}

int halocline_halo_create_indexed(const halocline_index_map* map, int count, const halocline_array* like,
                                  const halocline_halo_options* options, halocline_halo** halo) {
  return create(halo, [&] { return make_halo(given(map, "map").cells, 0, count, like, options); });
}

int halocline_halo_set_depth(halocline_halo* halo, const int64_t* layers) {
  return guarded([&] {
    given(halo, "halo").depth.reset();
    if (layers == nullptr) return;
    refuse_if(halo->dimensions == 0, "only a grid's halo has a depth");
    std::copy_n(layers, halo->dimensions, &halo->depth.emplace(0).layers[0]);
  });
}

const char* halocline_halo_describe(halocline_halo* halo) {
  const int status = guarded([&] {
    const std::vector<Connection> connections = given(halo, "halo").plan.connections();
    halo->description = describe(connections);
  });
  return status == HALOCLINE_OK ? halo->description.c_str() : halocline_error_message();
}

void halocline_halo_free(halocline_halo** halo) { destroy(halo); }

int halocline_exchange(halocline_halo* halo, int count, const halocline_array* fields) {
  return guarded([&] { start_step(halo, std::nullopt, count, fields).finish(); });
}

int halocline_accumulate(halocline_halo* halo, int reduction, int count, const halocline_array* fields) {
  return guarded([&] { start_step(halo, reduction_from(reduction), count, fields).finish(); });
}

int halocline_start(halocline_halo* halo, int count, const halocline_array* fields) {
  return guarded([&] { start_step(halo, std::nullopt, count, fields); });
}

int halocline_start_accumulate(halocline_halo* halo, int reduction, int count, const halocline_array* fields) {
  return guarded([&] { start_step(halo, reduction_from(reduction), count, fields); });
}

int halocline_progress(halocline_halo* halo) {
  return guarded([&] { given(halo, "halo").plan.progress(); });
}

int halocline_finish(halocline_halo* halo) {
  return guarded([&] { given(halo, "halo").plan.finish(); });
}

}  // extern "C"
}  // namespace halocline::c
