#pragma once

// For the few plain values that a GPU's kernels share with code that has no Kokkos.

#include <cstddef>

#if defined(__CUDACC__) || defined(__HIPCC__)
#define HALOCLINE_ON_ANY_DEVICE __attribute__((host)) __attribute__((device))
#else
#define HALOCLINE_ON_ANY_DEVICE
#endif

namespace halocline {

/// As std::array, whose functions nvcc keeps from a device.
template <class T, int Count>
struct PlainArray {
  T values[Count];  // NOLINT(modernize-avoid-c-arrays)

  HALOCLINE_ON_ANY_DEVICE T& operator[](std::ptrdiff_t i) { return values[i]; }
  HALOCLINE_ON_ANY_DEVICE const T& operator[](std::ptrdiff_t i) const { return values[i]; }
  [[nodiscard]] T* data() { return values; }
  [[nodiscard]] const T* data() const { return values; }
};

}  // namespace halocline
