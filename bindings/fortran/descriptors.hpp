#pragma once

// Fortran's arguments, as C descriptors. Null is one that is absent.

#include <array>
#include <cstdlib>
#include <span>
#include <string>
#include <vector>

#include <halocline.h>

#include <halocline/mpi_models/box.hpp>

#include "fortran_binding.hpp"

namespace halocline::fortran {

using Descriptor = const CFI_cdesc_t*;

inline char kind_of(CFI_type_t type) {
  if (type == CFI_type_double || type == CFI_type_float) return 'f';
  if (type == CFI_type_double_Complex || type == CFI_type_float_Complex) return 'c';
  for (const int integer : std::array<int, 7>{CFI_type_int, CFI_type_long, CFI_type_long_long, CFI_type_int8_t,
                                              CFI_type_int16_t, CFI_type_int32_t, CFI_type_int64_t}) {
    if (type == integer) return 'i';
  }
#ifdef CFI_type_Logical  // the standard has a code for only one kind
  return (type & CFI_type_mask) == CFI_type_Logical ? 'b' : 'V';
#else
  return type == CFI_type_Bool ? 'b' : 'V';
#endif
}

[[noreturn]] void refuse_gaps(const char* name);

/// gfortran 12 to 16 give the wrong address for some parts of derived types, such as p(1:n)%x of a pointer or an
/// allocatable. Those cannot be told from other arrays that have gaps along their first index, so all are refused.
inline void check_no_gaps(Descriptor array, const char* name) {
  if (array->base_addr != nullptr && array->rank > 0 &&
      static_cast<std::size_t>(std::abs(array->dim[0].sm)) != array->elem_len && array->dim[0].extent > 0)
    refuse_gaps(name);
}

// These take a scalar or a list, of any kind, and throw InputError with the argument's `name`.
std::vector<Index> integers_in(Descriptor from, const char* name);
std::vector<double> reals_in(Descriptor from, const char* name);
std::vector<bool> logicals_in(Descriptor from, const char* name);
void store(std::span<const Index> values, Descriptor to, const char* name);
void store(std::span<const double> values, Descriptor to, const char* name);

int integer_or(int otherwise, Descriptor from, const char* name);
bool logical_or(bool otherwise, Descriptor from, const char* name);
MPI_Comm communicator_in(Descriptor from);

/// Without its trailing blanks.
std::string text_in(Descriptor from);
/// Of a string or a list of them, between blanks and commas.
std::vector<std::string> words_in(Descriptor from);
/// Cut, or padded with blanks.
void store(std::string_view text, Descriptor to);

/// An element of a scalar or a list.
void* element_of(Descriptor list, Index index);

}  // namespace halocline::fortran
