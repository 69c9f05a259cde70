#include <halocline/base/statistics.hpp>
#include <halocline/solvers/products/schedule.hpp>

#include "on_device.hpp"
#include "operands.hpp"
#include "workloads/execution.hpp"

namespace halocline::drivers {
namespace {

using products::Tuning;

class Matmul final : public ProductWorkload {
 public:
  Matmul()
      : ProductWorkload(
            {"matmul", "A matrix product, with B streaming down a pipeline", "matmul --size 1000", {"size"}},
            /*vector=*/false) {}

  void add_options(Options& options) override {
    ProductWorkload::add_options(options);
    options.integer_or_auto({"--panel", "auto|W", "Columns of B that travel together"}, panel_, 1, 1'000'000'000);
    options.transport(transport_);
  }

  [[nodiscard]] Plan plan(const Machine& machine, const Placement& placement,
                          const PredictionOptions& options) const override {
    const Tuning tuning = tune(machine, placement, options);
    Plan plan{settings(tuning), pipelined_schedule(operands_, tuning, placement),
              pipelined_memory(operands_, tuning, placement)};
    plan.settings["transport"] = name_of(products::transport_of(tuning.chain(placement)));
    return plan;
  }

  [[nodiscard]] Outcome run(const Context& context, const Machine* machine) const override {
    const Communicator& world = *context.world;
    const Placement& placement = world.topology().placement;
    world.barrier();
    const Stopwatch watch;
    const Tuning tuning = machine != nullptr ? tune(*machine, placement, {}) : tune(world);
    const double tuning_seconds = watch.seconds();

    context.check_memory("with all of A and B on rank 0", pipelined_memory(operands_, tuning, placement));
    context.check_room_for_array(operands_.output_path, operands_.output_shape);
    const auto product = make_pipelined(space_of(context.backend), world, operands_, tuning, multiplier_for(operands_));
    Outcome outcome = run_product(context, operands_, *product, tuning_seconds);
    outcome.settings.update({{"panel", tuning.panel}, {"transport", name_of(product->transport())}});
    return outcome;
  }

  [[nodiscard]] Calibration calibration(Backend backend, const std::vector<double>& working_set_bytes) const override {
    return products::calibrate_pipelined(space_of(backend), working_set_bytes);
  }

  /// It hides the memory's speed, so the largest size is not needed.
  [[nodiscard]] Calibration device_calibration(const std::vector<double>& working_set_bytes) const override {
    return calibrate_product_on_device(512, {working_set_bytes.begin(), working_set_bytes.end() - 1});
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

  std::optional<Index> panel_;
  Transport transport_ = Transport::automatic;
};

}  // namespace

std::unique_ptr<Workload> make_matmul() { return std::make_unique<Matmul>(); }

}  // namespace halocline::drivers
