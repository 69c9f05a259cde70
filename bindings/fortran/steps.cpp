// The steps of halocline.f90. A small one takes a hundred nanoseconds, so descriptors go straight to the plan.

#include "arguments.hpp"

namespace halocline::fortran {
namespace {

[[gnu::noinline]] Depth depth_in(Descriptor depth, int dimensions) {
  Depth result(0);
  spread(integers_in(depth, "depth"), dimensions, &result.layers[0], "depth");
  return result;
}

ArrayHalo& start_arrays(const FortranHalo& given, const ArrayArguments& arguments, std::optional<Reduction> reduction,
                        halocline_boundary* const* boundary, Descriptor depth) {
  halocline_halo& halo = c::given(given.handle, "halo");
  const Conditions* const walls = boundary == nullptr ? nullptr : c::walls_of(*boundary);
  std::size_t count = 0;
  arguments.for_each(
      [&](Descriptor bare) {
        StepArray& array = halo.array(count);
        const ScalarType type{static_cast<ScalarType::Kind>(kind_of(bare->type)), static_cast<int>(bare->elem_len)};
        c::describe_array(array, count++, bare->base_addr, type, bare->rank,
                          [&](int axis) { return std::pair(bare->dim[axis].extent, bare->dim[axis].sm); });
        array.components_first = given.components_first;
        array.walls = walls;
      },
      [&](const halocline_array& listed) {
        StepArray& array = halo.array(count);
        c::convert(listed, count++, array);
        if (array.walls == nullptr) array.walls = walls;
      });
  halo.plan.start({halo.arrays.data(), count}, reduction,
                  depth == nullptr ? nullptr : &halo.depth.emplace(depth_in(depth, halo.dimensions)));
  return halo.plan;
}

}  // namespace

extern "C" {

void halocline_f_exchange(const FortranHalo* halo, HALOCLINE_ARRAY_PARAMETERS, halocline_boundary* const* boundary,
                          Descriptor depth, int* stat, Descriptor errmsg) {
  const ArrayArguments arguments = HALOCLINE_ARRAY_ARGUMENTS;
  report(c::guarded([&] { start_arrays(*halo, arguments, std::nullopt, boundary, depth).finish(); }), stat, errmsg);
}

void halocline_f_start(const FortranHalo* halo, HALOCLINE_ARRAY_PARAMETERS, halocline_boundary* const* boundary,
                       Descriptor depth, int* stat, Descriptor errmsg) {
  const ArrayArguments arguments = HALOCLINE_ARRAY_ARGUMENTS;
  report(c::guarded([&] { start_arrays(*halo, arguments, std::nullopt, boundary, depth); }), stat, errmsg);
}

void halocline_f_accumulate(const FortranHalo* halo, int reduction, HALOCLINE_ARRAY_PARAMETERS, Descriptor depth,
                            int* stat, Descriptor errmsg) {
  const ArrayArguments arguments = HALOCLINE_ARRAY_ARGUMENTS;
  report(c::guarded([&] { start_arrays(*halo, arguments, c::reduction_from(reduction), nullptr, depth).finish(); }),
         stat, errmsg);
}

void halocline_f_start_accumulate(const FortranHalo* halo, int reduction, HALOCLINE_ARRAY_PARAMETERS, Descriptor depth,
                                  int* stat, Descriptor errmsg) {
  const ArrayArguments arguments = HALOCLINE_ARRAY_ARGUMENTS;
  report(c::guarded([&] { start_arrays(*halo, arguments, c::reduction_from(reduction), nullptr, depth); }), stat,
         errmsg);
}

void halocline_f_progress(const FortranHalo* halo, int* stat, Descriptor errmsg) {
  report(halocline_progress(halo->handle), stat, errmsg);
}

void halocline_f_finish(const FortranHalo* halo, int* stat, Descriptor errmsg) {
  report(halocline_finish(halo->handle), stat, errmsg);
}

}  // extern "C"
}  // namespace halocline::fortran
