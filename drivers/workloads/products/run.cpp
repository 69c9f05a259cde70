#include <fmt/format.h>

#include <halocline/kernels/block.hpp>

#include "operands.hpp"
#include "workloads/execution.hpp"
#include "workloads/job_clock.hpp"

namespace halocline::drivers {
namespace {

using product::Lines;
using products::Matrices;

constexpr Index all_finite = BlockSummary{}.first_not_finite;

/// `lines` are positions `first` onwards of lines that have `length` in all.
BlockSummary summarize_lines(const Context& context, const Lines& lines, Index first, Index length) {
  const auto count = static_cast<Index>(lines.extent(0));
  const Box cells{{0, first, 0}, {count, first + static_cast<Index>(lines.extent(1)), 1}};
  return with_space(space_of(context.backend),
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
    reject("{}: the value at [{}] is infinite or not a number", input.path,
           axes == 1 ? std::to_string(index) : fmt::format("{}, {}", row, column));
  });
}

/// Reads or generates A and B, on rank 0.
void fill(const Context& context, const Operands& operands, const Matrices& matrices) {
  if (!operands.a.path.empty()) {
    read(context, operands.a, matrices.a, true);
    read(context, operands.b, matrices.b, false);
  } else if (context.speaks()) {
    with_space(space_of(context.backend), [&](auto space) {
      product::generate(space, 2 * static_cast<std::uint64_t>(operands.seed), matrices.a);
      product::generate(space, 2 * static_cast<std::uint64_t>(operands.seed) + 1, matrices.b);
    });
  }
}

/// Verifies C, writes it if it is right and wanted, and completes the outcome.
Outcome conclude(const Context& context, const Operands& operands, const products::Product& product, Outcome outcome) {
  const Matrices matrices = product.matrices();
  const Communicator& world = *context.world;
  const BlockSummary own = summarize_lines(context, matrices.c, matrices.first_row, operands.rows);
  if (const Index index = world.all_reduce(own.first_not_finite, Reduction::min); index != all_finite) {
    throw AgreedError(fmt::format("the product overflowed at [{}, {}]; scale the input down", index % operands.rows,
                                  index / operands.rows));
  }
  outcome.checksum = world.all_reduce(own.checksum, Reduction::sum);

  const products::Verdict verdict = verify(space_of(context.backend), world, operands, matrices);
  outcome.result = {
      {"flops_per_second", 2 * operands.multiply_adds() / world.all_reduce(outcome.seconds, Reduction::max)},
      {"verified", verdict.holds()},
      {"error", verdict.error},
      {"tolerance", verdict.tolerance},
      {"blas", product.multiplier_name()}};
  if (!verdict.holds()) {
    outcome.failure = fmt::format("the product is wrong: its relative error is {:.3g}, where rounding allows {:.3g}",
                                  verdict.error, verdict.tolerance);
  } else if (!operands.output_path.empty()) {
    const bool along_rows = operands.output_shape.front() == operands.rows;
    write_npy(world, operands.output_path, operands.output_shape,
              part_of(matrices.c, false, matrices.first_row, operands.output_shape.size(), along_rows));
  }
  return outcome;
}

}  // namespace

Outcome run_product(const Context& context, const Operands& operands, products::Product& product,
                    double tuning_seconds) {
  if (context.shows_plans) context.show_plan(product.describe());
  fill(context, operands, product.matrices());
  product.warm_up();
  JobClock clock(context);
  const Traffic traffic = product.run();
  return conclude(context, operands, product,
                  {.settings = operands.settings(), .seconds = tuning_seconds + clock.stop(), .traffic = traffic});
}

}  // namespace halocline::drivers
