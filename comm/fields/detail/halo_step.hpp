#pragma once

// A step of a Halo: takes the types off its arguments, and runs the plan.

#include <optional>
#include <type_traits>

#include <halocline/comm/boundary.hpp>

#include "fill_walls.hpp"
#include "halo_arguments.hpp"
#include "halo_plan.hpp"

namespace halocline::detail {

template <HaloField Field>
FieldRef refer_to(const Field& field) {
  using View = ViewOf<Field>;
  constexpr int rank = static_cast<int>(View::rank);
  const View& view = view_of(field);
  FieldRef ref{.data = reinterpret_cast<std::byte*>(view.data()),
               .layout = {.rank = rank,
                          .element_bytes = sizeof(typename View::value_type),
                          .first_axis_fastest = std::is_same_v<typename View::array_layout, Kokkos::LayoutLeft>,
                          .components_first = Unwrap<Field>::components_first,
                          .on_device = !HostExecution<typename View::execution_space>}};
  FieldLayout& layout = ref.layout;
  for (int axis = 0; axis < rank; ++axis) {
    layout.extents[axis] = static_cast<Index>(view.extent(axis));
    layout.stride_bytes[axis] = static_cast<Index>(view.stride(axis)) * layout.element_bytes;
  }
  if constexpr (std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>) {
    layout.first_axis_fastest = layout.stride_bytes[0] < layout.stride_bytes[rank - 1];
  }
  return ref;
}

template <class Field, class Functor>
WallNeeds needs_of(const Bounded<Field, Boundary<Functor>>& field, int dimensions) {
  const WallAbilities abilities{components_in(refer_to(field).layout, dimensions),
                                Number<typename ViewOf<Field>::value_type>, !std::is_same_v<Functor, NoFunctor>};
  return needs_of(field.boundary.conditions(), dimensions, abilities);
}

template <class Space, class Fill>
void fill_wall(const Executor& executor, const Fill& fill) {
  if constexpr (HostExecution<Space>) {
    fill_wall_on_host(executor, fill);
  } else {
    static_cast<const DeviceOf<Space>&>(executor).launch(wall_label(), fill.cells(), fill);
  }
}

template <class... Arguments>
void fill_walls(HaloPlan& plan, WallStage stage, const Arguments&... arguments) {
  std::size_t index = 0;
  const auto fill = [&]<class Field>([[maybe_unused]] const Field& field, int /*argument*/) {
    if constexpr (Unwrap<Field>::bounded) {
      using Fill =
          FillWall<typename ViewOf<Field>::value_type, std::remove_cvref_t<decltype(field.boundary.functor())>>;
      const HaloPlan::Walls found = plan.walls(index, needs_of(field, plan.dimensions()), stage);
      for (const Wall& wall : found.walls) {
        fill_wall<typename ViewOf<Field>::execution_space>(
            found.executor,
            Fill(refer_to(field), found.place, wall, field.boundary.conditions(), field.boundary.functor()));
      }
    }
    ++index;
  };
  for_each_field(fill, arguments...);
}

template <class... Arguments>
void give_up_step(HaloPlan& plan, const Arguments&... arguments) {
  if (plan.abandon(find_argument<Executor>(arguments...))) return;
  const auto leak = [](const auto& field, int /*argument*/) { static_cast<void>(new auto(view_of(field))); };
  for_each_field(leak, arguments...);  // MPI may yet read them
}

template <bool Accumulates, class... Arguments>
void begin_step(HaloPlan& plan, std::optional<Reduction> reduction, const Arguments&... arguments) {
  static_assert(InOnePlace<Arguments...>, "the fields and the instance must all be the host's, or all one device's");
  static_assert(!(Accumulates && (ArgumentTraits<Arguments>::bounded || ...)),
                "an accumulation takes no boundary conditions");
  plan.open(reduction, find_argument<Depth>(arguments...));
  const auto choose = [&]<class Field>(const Field& field, [[maybe_unused]] int argument) {
    FieldRef ref = refer_to(field);
    if constexpr (Accumulates) {
      ref.combine = combiner<typename ViewOf<Field>::value_type>(*reduction);
      ref.argument = argument;
    }
    plan.choose(ref);
    if constexpr (Unwrap<Field>::bounded) plan.check(needs_of(field, plan.dimensions()));
  };
  for_each_field(choose, arguments...);

  Accumulate accumulate = nullptr;
  if constexpr (Accumulates && !HostExecution<SpaceFor<Arguments...>>)
    accumulate = accumulate_on<SpaceFor<Arguments...>, typename ArgumentTraits<Arguments>::Scalar...>;
  plan.begin(find_argument<Executor>(arguments...), accumulate);
  try {
    fill_walls(plan, WallStage::own, arguments...);
  } catch (...) {
    give_up_step(plan, arguments...);
    throw;
  }
}

template <class... Arguments>
void end_step(HaloPlan& plan, const Arguments&... arguments) {
  try {
    plan.end(find_argument<Executor>(arguments...));
    fill_walls(plan, WallStage::after_exchange, arguments...);
    plan.close();
  } catch (...) {
    give_up_step(plan, arguments...);
    throw;
  }
}

}  // namespace halocline::detail
