#pragma once

#ifndef __NVCC__  // which fails on vector types

// One vector register of doubles or floats, on any architecture, through the vector extension of GCC and Clang.

#include <cmath>
#include <type_traits>
#include <utility>

#if defined(__FMA__) || defined(__AVX512F__)
#include <immintrin.h>
#endif

namespace halocline::detail {

#if defined(__AVX512F__)
inline constexpr int lanes = 8;
#elif defined(__AVX__) && !defined(__tune_znver1__)  // Zen 1 splits wider operations in two, and shuffles them slowly
inline constexpr int lanes = 4;
#else
inline constexpr int lanes = 2;
#endif

using Pack = double __attribute__((vector_size(lanes * sizeof(double))));
using FloatPack = float __attribute__((vector_size(sizeof(Pack))));

template <class Real>
using PackOf = std::conditional_t<std::is_same_v<Real, float>, FloatPack, Pack>;
template <class AnyPack>
inline constexpr int lanes_in = sizeof(AnyPack) / sizeof(AnyPack{}[0]);

/// The pack whose lane i holds value(i).
template <class AnyPack = Pack, class Value>
inline AnyPack make_pack(Value value) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
    return AnyPack{value(Lane)...};
  }(std::make_integer_sequence<int, lanes_in<AnyPack>>{});
}

/// The pack whose lane i holds lane Source(i) of a and b laid end to end.
template <auto Source, class AnyPack>
inline AnyPack shuffle(AnyPack a, AnyPack b) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
#if defined(__clang__)
    return __builtin_shufflevector(a, b, Source(Lane)...);
#else
    return __builtin_shuffle(a, b, decltype(a < b){Source(Lane)...});
#endif
  }(std::make_integer_sequence<int, lanes_in<AnyPack>>{});
}

/// Each lane takes the value of the lane after it, and the last takes zero.
template <class AnyPack>
inline AnyPack shift_down(AnyPack pack) {
  return shuffle<[](int lane) { return lane + 1; }>(pack, AnyPack{});
}

/// a * b + c, fused where the target can. The build turns contraction off, so scalars and packs round alike.
inline double multiply_add(double a, double b, double c) {
#if defined(FP_FAST_FMA) || defined(__FMA__) || defined(__ARM_FEATURE_FMA)
  return std::fma(a, b, c);
#else
  return a * b + c;
#endif
}

inline Pack multiply_add(Pack a, Pack b, Pack c) {
#if defined(__AVX512F__)
  return _mm512_fmadd_pd(a, b, c);
#elif defined(__FMA__) && defined(__tune_znver1__)
  return _mm_fmadd_pd(a, b, c);
#elif defined(__FMA__)
  return _mm256_fmadd_pd(a, b, c);
#else
  return make_pack([=](int lane) { return multiply_add(a[lane], b[lane], c[lane]); });
#endif
}

inline FloatPack multiply_add(FloatPack a, FloatPack b, FloatPack c) {
#if defined(__AVX512F__)
  return _mm512_fmadd_ps(a, b, c);
#elif defined(__FMA__) && defined(__tune_znver1__)
  return _mm_fmadd_ps(a, b, c);
#elif defined(__FMA__)
  return _mm256_fmadd_ps(a, b, c);
#elif defined(FP_FAST_FMAF) || defined(__ARM_FEATURE_FMA)
  return make_pack<FloatPack>([=](int lane) { return std::fma(a[lane], b[lane], c[lane]); });
#else
  return a * b + c;
#endif
}

}  // namespace halocline::detail

#endif
