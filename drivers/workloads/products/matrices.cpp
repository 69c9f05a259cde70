#include "matrices.hpp"

#include <cmath>
#include <limits>

#include <fmt/format.h>

#include <halocline/base/bytes.hpp>
#include <halocline/kernels/block.hpp>
#include <halocline/kernels/product/blas.hpp>

#include "workloads/execution.hpp"

namespace halocline::drivers::products {
namespace {

constexpr Index all_finite = BlockSummary{}.first_not_finite;

/// `lines` are positions `first` onwards of lines that have `length` in all.
BlockSummary summarize_lines(const Context& context, const Lines& lines, Index first, Index length) {
  const auto count = static_cast<Index>(lines.extent(0));
  const Box cells{{0, first, 0}, {count, first + static_cast<Index>(lines.extent(1)), 1}};
  return with_space(context.backend,
                    [&](auto space) { return summarize(space, Block<2>{lines, cells.lo, cells, {count, length, 1}}); });
}

/// Where some rows of a matrix lie, if it has two axes; or else those of its one axis that is `along_rows` or not.
ArrayPart part_of(const Lines& lines, bool lines_are_rows, Index first_row, std::size_t axes, bool along_rows) {
  const auto count = static_cast<Index>(lines.extent(0));
  const auto length = static_cast<Index>(lines.extent(1));
  Point extents = lines_are_rows ? Point{count, length, 1} : Point{length, count, 1};
  ArrayPart part{.data = lines.data(),
                 .strides = lines_are_rows ? Point{length, 1, 0} : Point{1, length, 0},
                 .origin = {first_row, 0, 0}};
  if (axes == 1 && !along_rows) {
    std::swap(extents[0], extents[1]);
    part = {.data = lines.data(), .strides = {part.strides[1], 0, 0}};
  }
  if (lines.size() > 0) part.box = {part.origin, {part.origin[0] + extents[0], extents[1], 1}};
  return part;
}

void read(const Context& context, const Input& input, const Lines& lines, bool lines_are_rows) {
  const Lines own = context.speaks() ? lines : Lines();
  const std::size_t axes = input.header.shape.size();
  read_npy(*context.world, input.path, input.header, part_of(own, lines_are_rows, 0, axes, !lines_are_rows));
  context.world->agree([&] {
    const auto length = static_cast<Index>(own.extent(1));
    const Index index = summarize_lines(context, own, 0, length).first_not_finite;
    if (index == all_finite) return;
    const auto [row, column] =
        lines_are_rows ? std::pair(index / length, index % length) : std::pair(index % length, index / length);
    throw InputError(fmt::format("{}: the value at [{}] is infinite or not a number", input.path,
                                 axes == 1 ? std::to_string(index) : fmt::format("{}, {}", row, column)));
  });
}

/// Freivalds's check, by plain loops and from rank 0's own operands: for random r, C r must be A (B r). Returns the
/// largest difference in a row, as a fraction of |A| |B| |r| there.
template <class Space>
double largest_error(const Space& space, const Communicator& world, const Operands& operands,
                     const Matrices& matrices) {
  std::vector<double> r(operands.columns);
  for (std::size_t i = 0; i < r.size(); ++i)
    r[i] = (1 + static_cast<double>(scramble(i) >> 11) * 0x1p-53) / 4 / static_cast<double>(r.size());
  std::string all;
  for (const std::string& part : world.all_gather(bytes_of<double>(product::weighted_sum(space, matrices.c, r, false))))
    all += part;

  double largest = 0;
  if (world.rank() == 0) {
    const auto times_r = [&](bool magnitudes) {
      return product::inner_products(space, matrices.a, product::weighted_sum(space, matrices.b, r, magnitudes),
                                     magnitudes);
    };
    const std::vector<double> found = from_bytes<double>(all);
    const std::vector<double> expected = times_r(false);
    const std::vector<double> scale = times_r(true);
    for (std::size_t row = 0; row < found.size(); ++row) {
      const double error = std::abs(found[row] - expected[row]) / (scale[row] + std::numeric_limits<double>::min());
      if (error > largest || std::isnan(error)) largest = error;
    }
  }
  return world.all_reduce(largest, Reduction::max);
}

}  // namespace

Lines allocate(const Context& context, const std::string& name, Index count, Index length) {
  Lines lines;
  context.world->agree([&] {
    lines = with_space(context.backend, [&](auto space) { return product::allocate(space, name, count, length); });
  });
  return lines;
}

void fill(const Context& context, const Operands& operands, const Matrices& matrices) {
  if (!operands.a.path.empty()) {
    read(context, operands.a, matrices.a, true);
    read(context, operands.b, matrices.b, false);
  } else if (context.speaks()) {
    with_space(context.backend, [&](auto space) {
      product::generate(space, 2 * static_cast<std::uint64_t>(operands.seed), matrices.a);
      product::generate(space, 2 * static_cast<std::uint64_t>(operands.seed) + 1, matrices.b);
    });
  }
}

Outcome conclude(const Context& context, const Operands& operands, const Matrices& matrices, Outcome outcome) {
  const Communicator& world = *context.world;
  const BlockSummary own = summarize_lines(context, matrices.c, matrices.first_row, operands.rows);
  if (const Index index = world.all_reduce(own.first_not_finite, Reduction::min); index != all_finite) {
    throw AgreedError(fmt::format("the product overflowed at [{}, {}]; scale the input down", index % operands.rows,
                                  index / operands.rows));
  }
  outcome.checksum = world.all_reduce(own.checksum, Reduction::sum);

  const double error =
      with_space(context.backend, [&](auto space) { return largest_error(space, world, operands, matrices); });
  // Each of the two ways rounds at most depth + columns times, by half an epsilon.
  const double tolerance =
      static_cast<double>(operands.depth + operands.columns + 4) * std::numeric_limits<double>::epsilon();
  const bool verified = error <= tolerance;
  outcome.result = {
      {"flops_per_second", 2 * operands.multiply_adds() / world.all_reduce(outcome.seconds, Reduction::max)},
      {"verified", verified},
      {"error", error},
      {"tolerance", tolerance},
      {"blas", product::blas_name()}};
  if (!verified) {
    outcome.failure = fmt::format("the product is wrong: its relative error is {:.3g}, where rounding allows {:.3g}",
                                  error, tolerance);
  } else if (!operands.output_path.empty()) {
    const bool along_rows = operands.output_shape.front() == operands.rows;
    write_npy(world, operands.output_path, operands.output_shape,
              part_of(matrices.c, false, matrices.first_row, operands.output_shape.size(), along_rows));
  }
  return outcome;
}

}  // namespace halocline::drivers::products
