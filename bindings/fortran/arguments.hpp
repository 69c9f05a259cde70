#pragma once

// What the procedures of halocline.f90 have in common: their arrays, their values for each axis, and `stat`.

#include "c/calls.hpp"
#include "descriptors.hpp"

#define HALOCLINE_ARRAY_PARAMETERS                                                                         \
  Descriptor u1, Descriptor u2, Descriptor u3, Descriptor u4, Descriptor u5, Descriptor u6, Descriptor u7, \
      Descriptor u8, Descriptor fields
#define HALOCLINE_ARRAY_ARGUMENTS (ArrayArguments{{u1, u2, u3, u4, u5, u6, u7, u8}, fields})

namespace halocline::fortran {

struct ArrayArguments {
  std::array<Descriptor, 8> bare;
  Descriptor fields;

  template <class TakeBare, class TakeListed>
  void for_each(const TakeBare& take_bare, const TakeListed& take_listed) const {
    for (const Descriptor one : bare) {
      if (one == nullptr) continue;
      if (one->rank == 0) throw InputError("one of the arrays is a scalar; give a status as stat=");
      check_no_gaps(one, "u");
      take_bare(one);
    }
    for (Index i = 0; fields != nullptr && i < fields->dim[0].extent; ++i)
      take_listed(*static_cast<const halocline_array*>(element_of(fields, i)));
  }
};

struct FortranHalo {
  halocline_halo* handle;
  bool components_first;
};

/// As Fortran's own statements do.
inline void report(int status, int* stat, Descriptor errmsg) {
  if (stat != nullptr) *stat = status;
  if (status == HALOCLINE_OK) return;
  if (stat == nullptr) halocline_check(status);
  store(halocline_error_message(), errmsg);
}

/// The same for `work`, which gives a status or throws.
template <class Work>
void with_stat(int* stat, Descriptor errmsg, const Work& work) {
  int status = HALOCLINE_OK;
  const int thrown = c::guarded([&] { status = work(); });
  report(thrown != HALOCLINE_OK ? thrown : status, stat, errmsg);
}

/// One value stands for all axes, and none leaves them as they are.
template <class Values, class T>
void spread(const Values& values, std::size_t dimensions, T* axes, const char* name) {
  refuse_if(values.size() > 1 && values.size() != dimensions, "'{}' has {} elements, for a grid of {} dimension(s)",
            name, values.size(), dimensions);
  for (std::size_t axis = 0; axis < std::min<std::size_t>(dimensions, max_dimensions) && !values.empty(); ++axis)
    axes[axis] = values[values.size() == 1 ? 0 : axis];
}

}  // namespace halocline::fortran
