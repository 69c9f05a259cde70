#include "costs.hpp"

#include <array>
#include <cmath>

#include <fmt/format.h>

#include <halocline/base/statistics.hpp>
#include <halocline/kernels/product/multiply.hpp>

namespace halocline::products {
namespace {

using product::Lines;

/// gemm first copies both operands, so a multiply-add costs its arithmetic plus 1 / rows + 1 / columns of a copy. The
/// inverse of that sum is the product's breadth. Between these breadths, which are measured, cost is linear in the sum.
constexpr std::array<Index, 3> breadths{8, 64, 512};

std::string kind_for(const std::string& parent, Index breadth) { return fmt::format("{}/{}", parent, breadth); }

double block_bytes(const Shape& shape) {
  return static_cast<double>(shape.rows) * static_cast<double>(shape.depth) * sizeof(double);
}

op::Compute share_of_product(std::string kind, const Shape& shape, int threads, double share) {
  const double work = share * shape.multiply_adds();
  return {std::move(kind), work / threads, block_bytes(shape), work, share};
}

struct Trial {
  std::string kind;
  Shape shape;  // of all threads together
};

Calibration calibrate(const AnySpace& any_space, const std::function<std::vector<Trial>(int threads)>& trials_for) {
  return with_space(any_space, [&](auto space) -> Calibration {
    const std::vector<Trial> trials = trials_for(space.concurrency());
    Index most = 0;
    for (const auto& [kind, shape] : trials)
      most = std::max(most, (shape.rows + shape.columns) * shape.depth + shape.rows * shape.columns);
    const Lines storage = product::allocate(space, "calibration", 1, most);
    product::generate(space, 0, storage);
    return [=](const CostTimer& time) {
      for (const Trial& trial : trials) {
        const Shape& shape = trial.shape;
        const Lines a(storage.data(), shape.rows, shape.depth);
        const Lines b(a.data() + a.size(), shape.columns, shape.depth);
        const Lines c(storage.data() + most - shape.columns * shape.rows, shape.columns, shape.rows);
        time(trial.kind, block_bytes(shape) / space.concurrency(), shape.multiply_adds() / space.concurrency(),
             [&] { product::multiply(space, a, b, c); });
        product::generate(space, 0, c);  // it is another trial's operand, which must not grow round by round
      }
    };
  });
}

}  // namespace

void append_gemv(const std::string& kind, const Shape& shape, int threads, Program& program) {
  if (shape.rows > 0) program.emplace_back(share_of_product(kind, shape, threads, 1));
}

void append_gemm(const std::string& parent, const Shape& shape, int threads, Program& program) {
  if (shape.rows == 0) return;
  const double copies = 1.0 / static_cast<double>(shape.rows) + 1.0 / static_cast<double>(shape.columns);
  const std::size_t narrow = copies * static_cast<double>(breadths[1]) > 1 ? 0 : 1;
  const double most = 1.0 / static_cast<double>(breadths[narrow]);
  const double least = 1.0 / static_cast<double>(breadths[narrow + 1]);
  const double share = std::clamp((copies - least) / (most - least), 0.0, 1.0);
  if (share < 1)
    program.emplace_back(share_of_product(kind_for(parent, breadths[narrow + 1]), shape, threads, 1 - share));
  if (share == 0) return;
  op::Compute narrower = share_of_product(kind_for(parent, breadths[narrow]), shape, threads, share);
  narrower.units *= std::max(copies / most, 1.0);  // below the least breadth, the copies are nearly all of it
  program.emplace_back(std::move(narrower));
}

Calibration calibrate_gemv(const std::string& kind, const AnySpace& any_space,
                           const std::vector<double>& working_set_bytes) {
  return calibrate(any_space, [&](int threads) {
    std::vector<Trial> trials;
    // It goes at the speed of whichever cache holds the matrix, so it needs finer steps than other kernels.
    for (auto bytes = static_cast<Index>(working_set_bytes.back());
         bytes >= static_cast<Index>(working_set_bytes.front()); bytes = bytes * 2 / 5) {
      const auto side =
          static_cast<Index>(std::sqrt(static_cast<double>(bytes * threads) / sizeof(double))) / 8 * 8 + 8;
      trials.push_back({kind, {side, side, 1}});
    }
    return trials;
  });
}

Calibration calibrate_gemm(const std::string& parent, const AnySpace& any_space,
                           const std::vector<double>& working_set_bytes) {
  return calibrate(any_space, [&](int threads) {
    const auto trial = [&](Index breadth, Index rows, Index depth) {
      return Trial{kind_for(parent, breadth), {rows, depth, rows * breadth / (rows - breadth)}};
    };
    // The broadest hides the memory's speed, so one size serves. The others are timed in the caches and beyond them.
    std::vector<Trial> trials{trial(breadths[2], 1152 * Index{threads}, 384)};
    for (const double bytes : std::span(working_set_bytes).first(working_set_bytes.size() - 1).last(2)) {
      const Index side =
          std::max<Index>(static_cast<Index>(std::sqrt(bytes * threads / sizeof(double))) / 24 * 24, 144);
      for (const Index breadth : {breadths[0], breadths[1]}) trials.push_back(trial(breadth, side, side));
    }
    return trials;
  });
}

void try_gemm(const std::string& parent, const Communicator& world, Machine& machine) {
  constexpr Shape shape{96, 96, 96};
  constexpr double copy_cost = 16;  // in multiply-adds
  const LightestSpace space;
  const Lines operand = product::allocate(space, "trial", shape.rows, shape.depth);
  const Lines c = product::allocate(space, "trial", shape.columns, shape.rows);
  double least = HUGE_VAL;
  for (int attempt = 0; attempt < 3; ++attempt) {
    const Stopwatch watch;
    product::multiply(space, operand, operand, c);
    least = std::min(least, watch.seconds());
  }
  const double seconds = world.all_reduce(least, Reduction::max) / shape.multiply_adds();
  for (const Index breadth : breadths)
    machine.compute[kind_for(parent, breadth)] = {
        {.seconds_per_unit = seconds * (1 + copy_cost / static_cast<double>(breadth))}};
}

}  // namespace halocline::products
