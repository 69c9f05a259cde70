#pragma once

#include <numeric>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <halocline/mpi_models/decomposition.hpp>
#include <halocline/mpi_models/error.hpp>

namespace halocline::test {

/// The same draws on every rank and with every standard library.
class Dice {
 public:
  explicit Dice(int seed) : engine_(seed) {}

  /// Both ends included.
  Index between(Index least, Index most) {
    return least + static_cast<Index>(engine_() % static_cast<std::uint64_t>(most - least + 1));
  }
  int below(int count) { return static_cast<int>(between(0, count - 1)); }
  bool coin() { return below(2) == 1; }
  double unit() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

 private:
  std::mt19937_64 engine_;
};

template <class Visit>
void for_each_cell(const Box& box, Visit visit) {
  for (Index i = box.lo[0]; i < box.hi[0]; ++i) {
    for (Index j = box.lo[1]; j < box.hi[1]; ++j) {
      for (Index k = box.lo[2]; k < box.hi[2]; ++k) visit(Point{i, j, k});
    }
  }
}

inline bool contains(const Box& box, const Point& cell) {
  return !intersect(box, {cell, {cell[0] + 1, cell[1] + 1, cell[2] + 1}}).empty();
}

/// The global index of the value that `cell` of a block's field should hold after an exchange, if any.
inline std::optional<Index> source_of(const Decomposition& decomposition, const Box& block, bool corners, Point cell) {
  const Point extents = decomposition.domain().hi;
  int axes_outside = 0;
  for (int axis = 0; axis < max_dimensions; ++axis) {
    axes_outside += cell[axis] < block.lo[axis] || cell[axis] >= block.hi[axis] ? 1 : 0;
    if (decomposition.periodic(axis)) cell[axis] = (cell[axis] % extents[axis] + extents[axis]) % extents[axis];
  }
  if (block.empty() || !contains(decomposition.domain(), cell) || (axes_outside > 1 && !corners)) return std::nullopt;
  return ravel(cell, extents);
}

/// Sizes, some of them 0, for `blocks` blocks along an axis of `extent` cells.
inline std::vector<Index> random_sizes(Dice& dice, Index extent, Index blocks) {
  std::vector<Index> sizes(blocks);
  for (Index cell = 0; cell < extent; ++cell) ++sizes[dice.between(0, blocks - 1)];
  return sizes;
}

template <class T>
std::vector<T> shuffled(Dice& dice, std::vector<T> items) {
  for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[dice.below(static_cast<int>(i))]);
  return items;
}

/// 0 to count - 1, in any order.
inline std::vector<int> permutation(Dice& dice, int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return shuffled(dice, numbers);
}

/// The message of the exception that `action` throws. The test fails if it throws none.
template <class Exception = InputError, class Action>
std::string message_of(Action action) {
  try {
    action();
  } catch (const Exception& error) {
    return error.what();
  }
  ADD_FAILURE() << "nothing was thrown";
  return "";
}

/// The heat equation as the manual states it, on an array in C order.
inline std::vector<double> plain_diffusion(std::vector<double> u, const Point& extents, int dimensions, double rate,
                                           Index steps, bool periodic) {
  std::vector<double> next(u.size());
  const Box domain{.hi = extents};
  for (Index step = 0; step < steps; ++step, u.swap(next)) {
    for_each_cell(domain, [&](const Point& cell) {
      double sum = 0;
      for (int axis = 0; axis < dimensions; ++axis) {
        for (const int side : {-1, 1}) {
          Point other = cell;
          other[axis] = periodic ? (cell[axis] + side + extents[axis]) % extents[axis] : cell[axis] + side;
          if (other[axis] >= 0 && other[axis] < extents[axis]) sum += u[ravel(other, extents)];
        }
      }
      const double own = u[ravel(cell, extents)];
      next[ravel(cell, extents)] = own + rate * (sum - 2 * dimensions * own);
    });
  }
  return u;
}

}  // namespace halocline::test
