#pragma once

#include <array>
#include <span>
#include <string_view>

namespace halocline::likelihood {

/// Events are computed this many at a time, so that all their intermediate values stay in the first-level cache.
inline constexpr int tile_events = 128;

/// One value for each event of a tile.
struct alignas(64) Row : std::array<double, tile_events> {};

struct Range {
  double low = 0;
  double high = 0;

  [[nodiscard]] constexpr bool holds(double x) const { return low <= x && x <= high; }
};

struct Argument {
  std::string_view name;
  bool positive = false;
  bool edge = false;  ///< The density ends there, so NLL has a kink wherever it passes an event.
};

/// The place of (i, j), with j <= i, in a lower triangle that is stored row by row.
constexpr int pair_index(int i, int j) { return i * (i + 1) / 2 + j; }
constexpr int pair_count(int n) { return pair_index(n, 0); }

/// A density of one observable, before normalising; shape_kit.hpp makes one from its formula. Its functions give the
/// value, then the derivatives by each argument, then the second derivatives by each pair.
struct Shape {
  using Evaluate = void (*)(std::span<const double> arguments, Range range, const Row& x, Row* outputs);

  std::string_view name;
  std::span<const Argument> arguments;
  bool series = false;  ///< It takes any number of arguments, has no second derivatives, and may be negative.
  double cost = 0;      ///< About how many arithmetic operations an event's value takes.
  std::array<Evaluate, 3> evaluate{};  ///< With derivatives up to each order.
  void (*integrate)(std::span<const double> arguments, Range range, Range part, double* outputs) = nullptr;

  /// How many outputs there are with `count` arguments, up to that order.
  [[nodiscard]] constexpr int outputs(int count, int order) const {
    return 1 + (order > 0 ? count : 0) + (order > 1 && !series ? pair_count(count) : 0);
  }
};

std::span<const Shape* const> all_shapes();

}  // namespace halocline::likelihood
