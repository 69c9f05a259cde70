#pragma once

// The functions of <cmath> for Lanes and for plain numbers, with the same bits in both. Those that a processor has for
// vectors are one instruction; the others call the maths library lane by lane.

#include <cmath>
#include <type_traits>

#include <halocline/kernels/stencil/lanes.hpp>

#if defined(__FMA__) && !defined(__NVCC__)
#define HALOCLINE_X86_VECTORS
#include <immintrin.h>
#endif

namespace halocline {

namespace detail {

template <class X>
HALOCLINE_FORCE_INLINE auto lane_of(const X& x, [[maybe_unused]] int lane) {
  if constexpr (Arithmetic<X>) {
    return x;
  } else {
    return x.lane(lane);
  }
}

template <class Function, class... X>
HALOCLINE_FORCE_INLINE auto lane_by_lane(const Function& function, const X&... x) {
  if constexpr (WithLanes<X...>) {
    using Result = Lanes<decltype(function(lane_of(x, 0)...)), lanes_of<X...>>;
    return Result::generate([&](int lane) { return function(lane_of(x, lane)...); });
  } else {
    return function(x...);
  }
}

// A compiler does not always find these instructions in a loop over lanes.
template <class X>
HALOCLINE_FORCE_INLINE auto square_root(const X& x) {
  return lane_by_lane([](auto each) { return std::sqrt(each); }, x);
}

template <class A, class B, class C>
HALOCLINE_FORCE_INLINE auto fused(const A& a, const B& b, const C& c) {
  return lane_by_lane([](auto... each) { return std::fma(each...); }, a, b, c);
}

#ifdef HALOCLINE_X86_VECTORS
#define HALOCLINE_INSTRUCTIONS(T, N, root, fmadd)                                                                     \
  [[gnu::always_inline]] inline Lanes<T, N> square_root(const Lanes<T, N>& x) { return Lanes<T, N>::of(root); }       \
  [[gnu::always_inline]] inline Lanes<T, N> fused(const Lanes<T, N>& a, const Lanes<T, N>& b, const Lanes<T, N>& c) { \
    return Lanes<T, N>::of(fmadd(a.vector, b.vector, c.vector));                                                      \
  }

HALOCLINE_INSTRUCTIONS(double, 4, _mm256_sqrt_pd(x.vector), _mm256_fmadd_pd)
HALOCLINE_INSTRUCTIONS(float, 8, _mm256_sqrt_ps(x.vector), _mm256_fmadd_ps)
#ifdef __AVX512F__  // without a mask, GCC 12 warns of its own header
HALOCLINE_INSTRUCTIONS(double, 8, _mm512_maskz_sqrt_pd(0xff, x.vector), _mm512_fmadd_pd)
HALOCLINE_INSTRUCTIONS(float, 16, _mm512_maskz_sqrt_ps(0xffff, x.vector), _mm512_fmadd_ps)
#endif
#undef HALOCLINE_INSTRUCTIONS
#undef HALOCLINE_X86_VECTORS
#endif

}  // namespace detail

#define HALOCLINE_LANE_BY_LANE(name)                                                    \
  template <detail::Numeric... X>                                                       \
  HALOCLINE_FORCE_INLINE auto name(X... x) {                                            \
    return detail::lane_by_lane([](auto... each) { return std::name(each...); }, x...); \
  }

HALOCLINE_LANE_BY_LANE(exp)
HALOCLINE_LANE_BY_LANE(log)
HALOCLINE_LANE_BY_LANE(pow)
HALOCLINE_LANE_BY_LANE(cbrt)
HALOCLINE_LANE_BY_LANE(sin)
HALOCLINE_LANE_BY_LANE(cos)
HALOCLINE_LANE_BY_LANE(tan)
HALOCLINE_LANE_BY_LANE(tanh)
HALOCLINE_LANE_BY_LANE(atan)
HALOCLINE_LANE_BY_LANE(atan2)
HALOCLINE_LANE_BY_LANE(erf)
HALOCLINE_LANE_BY_LANE(floor)
HALOCLINE_LANE_BY_LANE(ceil)
HALOCLINE_LANE_BY_LANE(copysign)

#undef HALOCLINE_LANE_BY_LANE

template <detail::Numeric X>
HALOCLINE_FORCE_INLINE auto sqrt(X x) {
  return detail::square_root(x);
}

/// a * b + c, rounded once.
template <detail::Numeric A, detail::Numeric B, detail::Numeric C>
HALOCLINE_FORCE_INLINE auto fma(A a, B b, C c) {
  if constexpr (detail::WithLanes<A, B, C>) {
    using All = Lanes<decltype(std::fma(detail::lane_of(a, 0), detail::lane_of(b, 0), detail::lane_of(c, 0))),
                      detail::lanes_of<A, B, C>>;
    return detail::fused(All(a), All(b), All(c));
  } else {
    return std::fma(a, b, c);
  }
}

/// `fma` where the processor has it as an instruction, and otherwise a * b + c, which is then far faster.
template <detail::Numeric A, detail::Numeric B, detail::Numeric C>
HALOCLINE_FORCE_INLINE auto multiply_add(A a, B b, C c) {
#if defined(FP_FAST_FMA) || defined(__FMA__) || defined(__ARM_FEATURE_FMA) || defined(__CUDA_ARCH__)
  return halocline::fma(a, b, c);
#else
  return a * b + c;
#endif
}

template <detail::Numeric X>
HALOCLINE_FORCE_INLINE auto abs(X x) {
  using Scalar = typename detail::Shape<X>::Scalar;
  if constexpr (std::is_floating_point_v<Scalar> && detail::lanes_of<X> > 1) {
    using Bits = typename Lanes<detail::BitsOf<Scalar>, detail::lanes_of<X>>::Vector;
    return X::of((typename X::Vector)((Bits)x.vector & ~(Bits)X(-0.0).vector));
  } else {
    return detail::lane_by_lane([](auto each) { return std::abs(each); }, x);
  }
}

/// As std::min, it is `a` unless `b` is less.
template <detail::Numeric A, detail::Numeric B>
HALOCLINE_FORCE_INLINE auto min(A a, B b) {
  return select(b < a, b, a);
}

template <detail::Numeric A, detail::Numeric B>
HALOCLINE_FORCE_INLINE auto max(A a, B b) {
  return select(a < b, b, a);
}

}  // namespace halocline
