#include <halocline/solvers/products/schedule.hpp>

#include "on_device.hpp"
#include "operands.hpp"
#include "workloads/execution.hpp"

namespace halocline::drivers {
namespace {

class Matvec final : public ProductWorkload {
 public:
  Matvec()
      : ProductWorkload(
            {"matvec", "A matrix times a vector, by a master and its workers", "matvec --size 2000", {"size"}},
            /*vector=*/true) {}

  [[nodiscard]] Plan plan(const Machine&, const Placement& placement, const PredictionOptions&) const override {
    return {operands_.settings(), master_worker_schedule(operands_, placement),
            master_worker_memory(operands_, static_cast<int>(placement.size()))};
  }

  [[nodiscard]] Outcome run(const Context& context, const Machine*) const override {
    const Communicator& world = *context.world;
    context.check_memory("with all of A on rank 0", master_worker_memory(operands_, world.size()));
    context.check_room_for_array(operands_.output_path, operands_.output_shape);
    return run_product(context, operands_,
                       *make_master_worker(space_of(context.backend), world, operands_, multiplier_for(operands_)), 0);
  }

  [[nodiscard]] Calibration calibration(Backend backend, const std::vector<double>& working_set_bytes) const override {
    return products::calibrate_master_worker(space_of(backend), working_set_bytes);
  }

  [[nodiscard]] Calibration device_calibration(const std::vector<double>& working_set_bytes) const override {
    return calibrate_product_on_device(1, working_set_bytes);
  }

  [[nodiscard]] std::vector<Arguments> tour_cases() const override { return {{"--size", "3000"}}; }
  [[nodiscard]] std::vector<Arguments> validation_cases() const override {
    return {{"--size", "2300"}, {"--size", "5001x1500"}};
  }
};

}  // namespace

std::unique_ptr<Workload> make_matvec() { return std::make_unique<Matvec>(); }

}  // namespace halocline::drivers
