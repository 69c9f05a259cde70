#include <fmt/format.h>

#include <halocline/base/statistics.hpp>
#include <halocline/comm/master_worker.hpp>
#include <halocline/comm/pipeline.hpp>
#include <halocline/kernels/product/multiply.hpp>

#include "matrices.hpp"
#include "schedule.hpp"
#include "workloads/execution.hpp"
#include "workloads/job_clock.hpp"
#include "workloads/memory.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers::matmul {
namespace {

using product::Lines;

Lines columns_in(std::span<const std::byte> bytes, const Operands& operands) {
  auto* const numbers = reinterpret_cast<double*>(const_cast<std::byte*>(bytes.data()));
  return Lines(numbers, std::ssize(bytes) / operands.line_bytes(), operands.depth);
}

/// The window if any two ranks use it.
Transport transport_of(const Chain& chain) {
  const bool shares = std::ranges::any_of(chain.stations(), [](const Station& station) { return station.size() > 1; });
  return shares ? Transport::window : Transport::message;
}

std::string describe_part(const Chain& chain, int rank, Index rows) {
  std::string text = fmt::format("{} row(s) of A", rows);
  if (!chain.leads(rank)) text += fmt::format("; reads rank {}'s panels in the window", chain.station_of(rank).front());
  if (const int from = chain.upstream_of(rank); from != Chain::nobody)
    text += fmt::format("; gets panels from rank {}", from);
  if (const int to = chain.downstream_of(rank); to != Chain::nobody)
    text += fmt::format("; sends panels to rank {}", to);
  return text;
}

/// Deals out A, and then takes B as it streams by.
template <class Space>
Outcome multiply(const Space& space, const Context& context, const Operands& operands, const Tuning& tuning,
                 double tuning_seconds) {
  const Communicator& world = *context.world;
  const Shares blocks = operands.blocks(world.size());
  const Index own = blocks.count(world.rank());
  MasterWorker dealer(world);
  Pipeline pipeline(world, tuning.stream(operands), tuning.transport);
  if (context.shows_plans) context.show_plan(describe_part(pipeline.chain(), world.rank(), own));
  const products::Matrices matrices{
      .a = products::allocate(context, "a", operands.held_rows(world.rank(), world.size()), operands.depth),
      .b = columns_in(pipeline.source(), operands),
      .c = products::allocate(context, "c", operands.columns, own),
      .first_row = blocks.first(world.rank())};
  fill(context, operands, matrices);
  product::warm_up(space, own, operands.depth, tuning.panel);

  JobClock clock(context);
  dealer.start_scatter(blocks, product::bytes_in(matrices.a));
  dealer.finish();
  pipeline.run([&](const Panel& panel) {
    const Lines columns = columns_in(panel.bytes, operands);
    const Lines c =
        product::some_of(matrices.c, panel.offset / operands.line_bytes(), static_cast<Index>(columns.extent(0)));
    product::multiply(space, product::some_of(matrices.a, 0, own), columns, c, [&] { return pipeline.progress(); });
  });
  Outcome outcome{.seconds = tuning_seconds + clock.stop(), .traffic = dealer.traffic()};
  outcome.traffic += pipeline.traffic();
  outcome.settings = {{"transport", name_of(transport_of(pipeline.chain()))}};
  return conclude(context, operands, matrices, outcome);
}

class Matmul final : public Workload {
 public:
  [[nodiscard]] std::string name() const override { return "matmul"; }
  [[nodiscard]] std::string summary() const override { return "A matrix product, with B streaming down a pipeline"; }
  [[nodiscard]] std::string example() const override { return "matmul --size 1000"; }

  void add_options(Options& options) override {
    options_.add_to(options);
    options.integer_or_auto({"--panel", "auto|W", "Columns of B that travel together"}, panel_, 1, 1'000'000'000);
    options.transport(transport_);
  }

  [[nodiscard]] Files files() const override { return options_.files(); }

  void load(const Context& context) override { operands_ = options_.load(context); }

  [[nodiscard]] Plan plan(const Machine& machine, const Placement& placement,
                          const PredictionOptions& options) const override {
    const Tuning tuning = tune(machine, placement, options);
    Plan plan{settings(tuning), make_schedule(operands_, tuning, placement),
              memory_of_ranks(operands_, tuning, placement)};
    plan.settings["transport"] = name_of(transport_of(tuning.chain(placement)));
    return plan;
  }

  [[nodiscard]] Growth grown(double factor) const override { return options_.grown(operands_, factor); }

  [[nodiscard]] Outcome run(const Context& context, const Machine* machine) const override {
    const Communicator& world = *context.world;
    const Placement& placement = world.topology().placement;
    world.barrier();
    const Stopwatch watch;
    const Tuning tuning = machine != nullptr ? tune(*machine, placement, {}) : tune(world);
    const double tuning_seconds = watch.seconds();

    check_memory(world, "with all of A and B on rank 0", memory_of_ranks(operands_, tuning, placement));
    context.check_room_for_array(operands_.output_path, operands_.output_shape);
    Outcome outcome = with_space(
        context.backend, [&](auto space) { return multiply(space, context, operands_, tuning, tuning_seconds); });
    Json all = settings(tuning);
    all.update(outcome.settings);
    outcome.settings = all;
    return outcome;
  }

  [[nodiscard]] Calibration calibration(Backend backend, const std::vector<double>& working_set_bytes) const override {
    return make_calibration(backend, working_set_bytes);
  }

  [[nodiscard]] std::vector<Arguments> tour_cases() const override { return {{"--size", "2000"}}; }
  [[nodiscard]] std::vector<Arguments> validation_cases() const override {
    return {{"--size", "1280"}, {"--size", "2501x300x1700"}, {"--size", "700", "--panel", "1"}};
  }

 private:
  [[nodiscard]] Tuning tune(const Machine& machine, const Placement& placement,
                            const PredictionOptions& options) const {
    // Nothing is copied in the window, so it wins wherever it has a price.
    const bool has_window = machine.links.contains(Mechanism::window) && !options.homogeneous;
    Tuning tuning{.transport = transport_};
    if (transport_ == Transport::automatic) tuning.transport = has_window ? Transport::window : Transport::message;
    tuning.panel = panel_ ? std::min(*panel_, operands_.columns)
                          : choose_panel(operands_, tuning.chain(placement), machine, placement, options);
    return tuning;
  }

  [[nodiscard]] Tuning tune(const Communicator& world) const {
    Tuning tuning{.transport = transport_ == Transport::message ? Transport::message : Transport::window};
    tuning.panel = panel_ ? std::min(*panel_, operands_.columns)
                          : try_panel(operands_, tuning.chain(world.topology().placement), world);
    return tuning;
  }

  [[nodiscard]] Json settings(const Tuning& tuning) const {
    Json json = operands_.settings();
    json["panel"] = tuning.panel;
    return json;
  }

  products::OperandOptions options_{false};
  Operands operands_;
  std::optional<Index> panel_;
  Transport transport_ = Transport::automatic;
};

}  // namespace

}  // namespace halocline::drivers::matmul

namespace halocline::drivers {
std::unique_ptr<Workload> make_matmul() { return std::make_unique<matmul::Matmul>(); }
}  // namespace halocline::drivers
