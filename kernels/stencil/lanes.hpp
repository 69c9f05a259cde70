#pragma once

// What a stencil's update computes with: the values of several cells at once.

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include <Kokkos_Macros.hpp>

/// Kokkos's own macro does not force GCC.
#define HALOCLINE_FORCE_INLINE KOKKOS_INLINE_FUNCTION __attribute__((always_inline))

namespace halocline {

namespace detail {

template <class T, int N>
struct VectorOf {
  typedef T Type __attribute__((vector_size(N * sizeof(T))));  // NOLINT(modernize-use-using): GCC would drop the size
  /// In memory, at any address that a T may have.
  typedef T Unaligned __attribute__((vector_size(N * sizeof(T)), aligned(sizeof(T))));  // NOLINT(modernize-use-using)
};

template <class T>
struct VectorOf<T, 1> {
  using Type = T;
  using Unaligned = T;
};

template <class T>
concept Arithmetic = std::is_arithmetic_v<T>;

}  // namespace detail

/// N numbers that behave as one of type T does: the same promotions, and the same bits in each lane. They do not turn
/// into a bool or a plain number, so a choice between values goes through `select`.
template <class T, int N>
struct Lanes {
  using Scalar = T;
  using Vector = typename detail::VectorOf<T, N>::Type;

  Lanes() = default;

  template <detail::Arithmetic U>
  HALOCLINE_FORCE_INLINE Lanes(U each)  // NOLINT(google-explicit-constructor)
      : vector(static_cast<T>(each) - Vector{}) {}

  template <class U>
  HALOCLINE_FORCE_INLINE Lanes(const Lanes<U, N>& other) {  // NOLINT(google-explicit-constructor)
    if constexpr (N == 1) {
      vector = static_cast<T>(other.vector);
    } else {
      vector = __builtin_convertvector(other.vector, Vector);
    }
  }

  HALOCLINE_FORCE_INLINE static Lanes of(const Vector& vector) {
    Lanes lanes;
    lanes.vector = vector;
    return lanes;
  }

  HALOCLINE_FORCE_INLINE static Lanes load(const T* from) {
    Lanes lanes;
    lanes.vector = *reinterpret_cast<const InMemory*>(from);
    return lanes;
  }

  HALOCLINE_FORCE_INLINE void store(T* to) const { *reinterpret_cast<InMemory*>(to) = vector; }

  /// Lane i holds value(i).
  template <class Value>
  HALOCLINE_FORCE_INLINE static Lanes generate(const Value& value) {
    if constexpr (N == 1) {
      return value(0);
    } else {
      Lanes lanes = 0;
      for (int lane = 0; lane < N; ++lane) lanes.vector[lane] = static_cast<T>(value(lane));
      return lanes;
    }
  }

  [[nodiscard]] HALOCLINE_FORCE_INLINE T lane([[maybe_unused]] int i) const {
    if constexpr (N == 1) {
      return vector;
    } else {
      return vector[i];
    }
  }

  HALOCLINE_FORCE_INLINE Lanes operator+() const { return *this; }
  HALOCLINE_FORCE_INLINE Lanes operator-() const { return of(-vector); }

  Vector vector;

 private:
  using InMemory = typename detail::VectorOf<T, N>::Unaligned;
};

/// What comparing Lanes gives. Its lanes are as wide as theirs, and not zero where it holds.
template <class Bits, int N>
struct Mask {
  Lanes<Bits, N> bits;

  HALOCLINE_FORCE_INLINE Mask operator!() const { return {Lanes<Bits, N>::of(bits.vector == 0)}; }
};

namespace detail {

/// Of a number, Lanes or a Mask. A number has no lanes.
template <class X>
struct Shape {
  using Scalar = X;
  static constexpr int lanes = 0;
};

template <class T, int N>
struct Shape<Lanes<T, N>> {
  using Scalar = T;
  static constexpr int lanes = N;
};

template <class X>
concept Numeric = Arithmetic<typename Shape<X>::Scalar>;

/// Numbers and Lanes, of which at least one has lanes.
template <class... X>
concept WithLanes = (Numeric<X> && ...) && ((Shape<X>::lanes > 0) || ...);

template <class... X>
inline constexpr int lanes_of = std::max({Shape<X>::lanes...});

/// By C++'s usual arithmetic conversions.
template <class... X>
using CommonScalar = std::common_type_t<typename Shape<X>::Scalar...>;
template <class... X>
using Common = Lanes<CommonScalar<X...>, lanes_of<X...>>;

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>;

template <class Bits, int N>
HALOCLINE_FORCE_INLINE Mask<Bits, N> as_mask(bool all) {
  return {all ? -1 : 0};
}

template <class Bits, int N, class Other>
HALOCLINE_FORCE_INLINE Mask<Bits, N> as_mask(const Mask<Other, N>& mask) {
  return {mask.bits};
}

}  // namespace detail

// These take values and not references, so that a lambda can use a constant without capturing it.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators
#define HALOCLINE_ARITHMETIC(op)                                            \
  template <class A, class B>                                               \
    requires detail::WithLanes<A, B>                                        \
  HALOCLINE_FORCE_INLINE auto operator op(A a, B b) {                       \
    using Both = detail::Common<A, B>;                                      \
    return Both::of(Both(a).vector op Both(b).vector);                      \
  }                                                                         \
  template <class T, int N, detail::Numeric B>                              \
  HALOCLINE_FORCE_INLINE Lanes<T, N>& operator op##=(Lanes<T, N>& a, B b) { \
    return a = a op b;                                                      \
  }

#define HALOCLINE_COMPARISON(op)                                                       \
  template <class A, class B>                                                          \
    requires detail::WithLanes<A, B>                                                   \
  HALOCLINE_FORCE_INLINE auto operator op(A a, B b) {                                  \
    using Both = detail::Common<A, B>;                                                 \
    using Bits = Lanes<detail::BitsOf<typename Both::Scalar>, detail::lanes_of<A, B>>; \
    return Mask<typename Bits::Scalar, detail::lanes_of<A, B>>{                        \
        Bits::of((typename Bits::Vector)(Both(a).vector op Both(b).vector))};          \
  }

// Both sides are always evaluated.
#define HALOCLINE_LOGIC(op, bitwise)                                                            \
  template <class Bits, int N, class B>                                                         \
  HALOCLINE_FORCE_INLINE Mask<Bits, N> operator op(const Mask<Bits, N>& a, B b) {               \
    return {Lanes<Bits, N>::of(a.bits.vector bitwise detail::as_mask<Bits, N>(b).bits.vector)}; \
  }                                                                                             \
  template <class Bits, int N>                                                                  \
  HALOCLINE_FORCE_INLINE Mask<Bits, N> operator op(bool a, const Mask<Bits, N>& b) {            \
    return b op a;                                                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

HALOCLINE_ARITHMETIC(+)
HALOCLINE_ARITHMETIC(-)
HALOCLINE_ARITHMETIC(*)
HALOCLINE_ARITHMETIC(/)
HALOCLINE_ARITHMETIC(%)
HALOCLINE_ARITHMETIC(&)
HALOCLINE_COMPARISON(<)
HALOCLINE_COMPARISON(<=)
HALOCLINE_COMPARISON(>)
HALOCLINE_COMPARISON(>=)
HALOCLINE_COMPARISON(==)
HALOCLINE_COMPARISON(!=)
HALOCLINE_LOGIC(&&, &)
HALOCLINE_LOGIC(||, |)

#undef HALOCLINE_ARITHMETIC
#undef HALOCLINE_COMPARISON
#undef HALOCLINE_LOGIC

/// `condition ? a : b`, lane by lane. Both have been evaluated.
template <class Bits, int N, detail::Numeric A, detail::Numeric B>
HALOCLINE_FORCE_INLINE auto select(const Mask<Bits, N>& condition, A a, B b) {
  using Scalar = detail::CommonScalar<A, B>;
  using Both = Lanes<Scalar, N>;
  const auto holds = detail::as_mask<detail::BitsOf<Scalar>, N>(condition).bits.vector;
  return Both::of(holds != 0 ? Both(a).vector : Both(b).vector);
}

template <detail::Numeric A, detail::Numeric B>
HALOCLINE_FORCE_INLINE auto select(bool condition, A a, B b) {
  using Both = std::conditional_t<detail::WithLanes<A, B>, detail::Common<A, B>, detail::CommonScalar<A, B>>;
  return condition ? Both(a) : Both(b);
}

}  // namespace halocline
