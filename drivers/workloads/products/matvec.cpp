#include <fmt/format.h>

#include <halocline/comm/master_worker.hpp>
#include <halocline/kernels/product/multiply.hpp>

#include "costs.hpp"
#include "matrices.hpp"
#include "workloads/execution.hpp"
#include "workloads/job_clock.hpp"
#include "workloads/memory.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers::matvec {
namespace {

using product::bytes_in;
using product::Lines;
using products::Operands;

constexpr const char* gemv_kind = "matvec";

/// The master multiplies its own block while the others' leave.
Program program_of(const Operands& operands, int rank, int ranks, int threads) {
  Program program;
  append_broadcast(operands.line_bytes(), ranks, rank, program);
  append_scatter(operands.blocks(ranks), rank, program);
  if (rank != 0) program.emplace_back(op::Wait{});
  products::append_gemv(gemv_kind, {operands.blocks(ranks).count(rank), operands.depth, 1}, threads, program);
  if (rank == 0) program.emplace_back(op::Wait{});
  append_gather(operands.numbers(ranks), rank, program);
  program.emplace_back(op::Wait{});
  return program;
}

/// The same, for real.
template <class Space>
Outcome multiply(const Space& space, const Context& context, const Operands& operands,
                 const products::Matrices& matrices) {
  const Communicator& world = *context.world;
  const auto& [a, x, y, first_row] = matrices;
  const bool master = world.rank() == 0;
  const Shares blocks = operands.blocks(world.size());
  const Index own = blocks.count(world.rank());
  MasterWorker team(world);
  product::warm_up(space, own, operands.depth, 1);

  JobClock clock(context);
  team.start_broadcast(bytes_in(x));
  team.start_scatter(blocks, bytes_in(a));
  if (!master) team.finish();
  product::multiply(space, product::some_of(a, 0, own), x, Lines(y.data(), 1, own), [&] { return team.progress(); });
  if (master) team.finish();
  team.start_gather(operands.numbers(world.size()), bytes_in(y));
  team.finish();
  return {.settings = operands.settings(), .seconds = clock.stop(), .traffic = team.traffic()};
}

class Matvec final : public Workload {
 public:
  [[nodiscard]] std::string name() const override { return "matvec"; }
  [[nodiscard]] std::string summary() const override { return "A matrix times a vector, by a master and its workers"; }
  [[nodiscard]] std::string example() const override { return "matvec --size 2000"; }

  void add_options(Options& options) override { options_.add_to(options); }
  [[nodiscard]] Files files() const override { return options_.files(); }

  void load(const Context& context) override { operands_ = options_.load(context); }

  [[nodiscard]] Plan plan(const Machine&, const Placement& placement, const PredictionOptions&) const override {
    const auto ranks = static_cast<int>(placement.size());
    const auto program = [operands = operands_, placement, ranks](int rank) {
      return program_of(operands, rank, ranks, placement[rank].threads);
    };
    return {operands_.settings(), {ranks, operands_.multiply_adds(), program}, memory_of_ranks(ranks)};
  }

  [[nodiscard]] Growth grown(double factor) const override { return options_.grown(operands_, factor); }

  [[nodiscard]] Outcome run(const Context& context, const Machine*) const override {
    const Communicator& world = *context.world;
    check_memory(world, "with all of A on rank 0", memory_of_ranks(world.size()));
    context.check_room_for_array(operands_.output_path, operands_.output_shape);
    const Index held = operands_.held_rows(world.rank(), world.size());
    if (context.shows_plans)
      context.show_plan(fmt::format("{} row(s) of A, from rank 0", operands_.blocks(world.size()).count(world.rank())));
    products::Matrices matrices{products::allocate(context, "a", held, operands_.depth),
                                products::allocate(context, "x", 1, operands_.depth),
                                products::allocate(context, "y", 1, held)};
    fill(context, operands_, matrices);
    const Outcome outcome =
        with_space(context.backend, [&](auto space) { return multiply(space, context, operands_, matrices); });
    if (world.rank() != 0) matrices.c = Lines();  // what counts is what the master has gathered
    return conclude(context, operands_, matrices, outcome);
  }

  [[nodiscard]] Calibration calibration(Backend backend, const std::vector<double>& working_set_bytes) const override {
    return products::calibrate_gemv(gemv_kind, backend, working_set_bytes);
  }

  [[nodiscard]] std::vector<Arguments> tour_cases() const override { return {{"--size", "3000"}}; }
  [[nodiscard]] std::vector<Arguments> validation_cases() const override {
    return {{"--size", "2300"}, {"--size", "5001x1500"}};
  }

 private:
  [[nodiscard]] std::function<double(int rank)> memory_of_ranks(int ranks) const {
    return [operands = operands_, ranks](int rank) {
      return static_cast<double>(operands.held_rows(rank, ranks) + 1) * static_cast<double>(operands.depth + 1) *
             sizeof(double);
    };
  }

  products::OperandOptions options_{true};
  Operands operands_;
};

}  // namespace

}  // namespace halocline::drivers::matvec

namespace halocline::drivers {
std::unique_ptr<Workload> make_matvec() { return std::make_unique<matvec::Matvec>(); }
}  // namespace halocline::drivers
