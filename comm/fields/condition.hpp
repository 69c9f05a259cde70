#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>

#include <halocline/mpi_models/any_device.hpp>
#include <halocline/mpi_models/walls.hpp>

namespace halocline {

/// For one wall. By default there is none, and the ghosts stay as they are.
struct Condition {
  enum class Kind : std::uint8_t { none, value, mirror, zero_gradient, functor };
  static constexpr int max_numbers = 9;

  /// Every ghost has this value.
  static Condition value(double value) { return with(Kind::value, {&value, 1}); }
  /// Each ghost is its mirror image in the wall, times `sign`.
  static Condition mirror(double sign = 1) { return with(Kind::mirror, {&sign, 1}); }
  /// Each ghost is the outermost point in its line.
  static Condition zero_gradient() { return {Kind::zero_gradient}; }
  /// Each ghost is what the Boundary's functor gives.
  static Condition functor() { return {Kind::functor}; }

  // With a number for each component:
  static Condition value(std::initializer_list<double> values) { return with(Kind::value, values); }
  static Condition mirror(std::initializer_list<double> signs) { return with(Kind::mirror, signs); }
  static Condition with(Kind kind, std::span<const double> numbers);

  Kind kind = Kind::none;
  int count = 0;
  PlainArray<double, max_numbers> numbers{};
};

/// By axis and Side.
using Conditions = std::array<std::array<Condition, 2>, max_dimensions>;

namespace detail {

struct NoFunctor {};

/// What a field and its Boundary can do.
struct WallAbilities {
  Index components = 1;
  bool numbers = false;  ///< Its scalars can be made from a double, and multiplied.
  bool functor = false;
};

/// Throws InputError if it cannot be applied.
WallReads reads_of(const Condition& condition, const WallAbilities& abilities);
WallNeeds needs_of(const Conditions& conditions, int dimensions, const WallAbilities& abilities);

}  // namespace detail
}  // namespace halocline
