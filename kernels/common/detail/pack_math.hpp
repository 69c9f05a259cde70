#pragma once

// Elementary functions on packs, without branches. exp and log are within 2 ulp.

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <numbers>

#include <halocline/kernels/pack.hpp>

namespace halocline::detail {

/// What comparing packs gives: all ones in the lanes where it holds.
using PackMask = decltype(Pack{} < Pack{});
using PackBits = std::uint64_t __attribute__((vector_size(sizeof(Pack))));

inline Pack broadcast(double value) {
  return make_pack([value](int) { return value; });
}

inline FloatPack broadcast(float value) {
  return make_pack<FloatPack>([value](int) { return value; });
}

inline Pack select(PackMask where, Pack yes, Pack no) { return where ? yes : no; }

/// Correctly rounded. It becomes one instruction under -fno-math-errno.
inline Pack sqrt(Pack x) {
  return make_pack([x](int lane) { return std::sqrt(x[lane]); });
}

/// c[0] + c[1] x + ..., by Estrin's scheme, whose chains of dependent operations are short.
template <std::size_t Count>
inline Pack polynomial(Pack x, const std::array<Pack, Count>& c) {
  if constexpr (Count == 1) {
    return c[0];
  } else {
    std::array<Pack, (Count + 1) / 2> pairs;
    for (std::size_t i = 0; i < Count / 2; ++i) pairs[i] = multiply_add(c[2 * i + 1], x, c[2 * i]);
    if constexpr (Count % 2 == 1) pairs.back() = c.back();
    return polynomial(x * x, pairs);
  }
}

template <std::same_as<double>... Coefficients>
inline Pack polynomial(Pack x, Coefficients... c) {
  return polynomial(x, std::array<Pack, sizeof...(c)>{broadcast(c)...});
}

/// ln 2 in two parts, of which the first times any exponent is exact.
inline constexpr double ln2_high = 0x1.62e42fefa3800p-1;
inline constexpr double ln2_low = 0x1.ef35793c76730p-45;
/// Adding this rounds to a whole number, and leaves it in the low bits.
inline constexpr double round_to_whole = 0x1.8p52;

/// Results below the least normal number are 0.
inline Pack exp(Pack x) {
  constexpr double least = -708.3964185322641;
  constexpr double most = 709.782712893384;
  const Pack shifted = multiply_add(x, broadcast(std::numbers::log2e), broadcast(round_to_whole));
  const Pack power = shifted - round_to_whole;
  const Pack r = multiply_add(power, broadcast(-ln2_low), multiply_add(power, broadcast(-ln2_high), x));
  // (exp(r) - 1 - r) / r^2, interpolated at Chebyshev's points in |r| <= ln(2) / 2.
  const Pack rest = polynomial(r, 0.5000000000000001, 0.16666666666666669, 0.04166666666662413, 0.008333333333330062,
                               0.0013888888917213717, 0.00019841269863053618, 2.4801521295954376e-05,
                               2.7557268459997064e-06, 2.7620088445409746e-07, 2.510038549551032e-08);
  const Pack fraction = multiply_add(rest, r * r, r) + 1;
  const auto result = std::bit_cast<Pack>(std::bit_cast<PackBits>(fraction) + (std::bit_cast<PackBits>(shifted) << 52));
  return select(x < least, Pack{}, select(x <= most, result, x + HUGE_VAL));
}

/// For positive normal numbers only, times 2^`scale`.
inline Pack log_of_normal(Pack x, Pack scale = Pack{}) {
  constexpr auto one = std::bit_cast<std::uint64_t>(1.0);
  constexpr auto root_half = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
  const PackBits biased = (std::bit_cast<PackBits>(x) + (one - root_half)) >> 52;
  const Pack f = std::bit_cast<Pack>(std::bit_cast<PackBits>(x) - (biased << 52) + one) - 1;
  const Pack power =
      std::bit_cast<Pack>(biased + std::bit_cast<std::uint64_t>(round_to_whole)) - (round_to_whole + 1023 - scale);
  // ln(1 + f) = 2 atanh(s) = 2 s + s^3 rest(s^2), interpolated likewise in s^2 <= 0.02944; and 2 s = f - s f.
  const Pack s = f / (f + 2);
  const Pack z = s * s;
  const Pack rest = polynomial(z, 0.666666666666667, 0.3999999999989945, 0.28571428626001427, 0.22222211130560726,
                               0.18182889433757515, 0.15331711346672997, 0.14616576421644387);
  const Pack small = multiply_add(s, multiply_add(z, rest, -f), power * ln2_low);
  return multiply_add(power, broadcast(ln2_high), f + small);
}

inline Pack log(Pack x) {
  using Limits = std::numeric_limits<double>;
  const PackMask subnormal = x < Limits::min();
  const Pack result = log_of_normal(select(subnormal, x * 0x1p54, x), select(subnormal, broadcast(-54.0), Pack{}));
  const Pack special = select(x < 0, broadcast(Limits::quiet_NaN()), select(x == 0, broadcast(-HUGE_VAL), x));
  return select((x > 0) & (x < HUGE_VAL), result, special);
}

/// Within 1e-15, absolutely.
inline Pack tanh(Pack x) { return 1 - 2 / (exp(x + x) + 1); }

/// Within 2e-6, absolutely: a minimax quotient of cubics in x^2, up to where tanh is as good as 1. NaN gives 1 or -1.
inline FloatPack tanh(FloatPack x) {
  // Read as signed integers, the positive floats are in order; as unsigned ones, the negative. Compilers have a
  // one-instruction minimum only for integers.
  const auto limit = [&x]<class Integer>(Integer most) {
    using Integers [[gnu::vector_size(sizeof(Pack))]] = Integer;
    const auto bits = std::bit_cast<Integers>(x);
    const Integers all_most = Integers{} + most;
    x = std::bit_cast<FloatPack>(bits < all_most ? bits : all_most);
  };
  limit(std::bit_cast<std::int32_t>(7.0F));
  limit(std::bit_cast<std::uint32_t>(-7.0F));
  const FloatPack z = x * x;
  // Divided out, with a denominator that begins with z^3, it has two additions in the place of multiplications. Some
  // processors have units of their own for those.
  const FloatPack rest =
      multiply_add(multiply_add(broadcast(11.9088092F), z, broadcast(775.711302F)), z, broadcast(6830.91993F));
  const FloatPack divisor =
      multiply_add(multiply_add(z + 148.029831F, z, broadcast(3205.74196F)), z, broadcast(7024.89308F));
  return x * (0.0276079433F + rest / divisor);
}

}  // namespace halocline::detail
