#include <halocline/solvers/heat/portable_solver.hpp>

#include "stepper.hpp"
#include "workloads/device_space.hpp"

namespace halocline::drivers {
namespace {

template <int Dim>
class DeviceStepper final : public Stepper<Dim> {
 public:
  DeviceStepper(const Communicator& world, const heat::Problem& problem, const Decomposition& decomposition,
                const heat::Tuning& tuning)
      : solver_(space_, world, problem, decomposition, tuning) {
    world.agree([&] { mirror_ = solver_.grid().template make_field<double>("halocline::heat::mirror"); });
  }

  [[nodiscard]] Block<Dim> block() override {
    if (std::exchange(stale_, false)) backend_.download(mirror_.data(), solver_.field().data(), bytes());
    const Grid<Dim>& grid = solver_.grid();
    return {mirror_, grid.padded_block().lo, grid.block(), grid.decomposition().domain().hi};
  }

  void commit() override { backend_.upload(solver_.field().data(), mirror_.data(), bytes()); }

  void take_steps(Index steps) override {
    solver_.take_steps(steps);
    stale_ = true;
  }

  [[nodiscard]] Traffic traffic() const override { return solver_.traffic(); }
  [[nodiscard]] std::vector<Connection> connections() const override { return solver_.connections(); }

 private:
  [[nodiscard]] std::size_t bytes() const { return mirror_.size() * sizeof(double); }

  DeviceSpace space_;
  stencil::BackendOf<DeviceSpace, double, Dim> backend_{space_, false};
  heat::PortableSolver<Dim, DeviceSpace> solver_;
  Field<Dim> mirror_;
  bool stale_ = false;
};

}  // namespace

template <int Dim>
std::unique_ptr<Stepper<Dim>> make_device_stepper(const Communicator& world, const heat::Problem& problem,
                                                  const Decomposition& decomposition, const heat::Tuning& tuning) {
  return std::make_unique<DeviceStepper<Dim>>(world, problem, decomposition, tuning);
}

template std::unique_ptr<Stepper<2>> make_device_stepper(const Communicator&, const heat::Problem&,
                                                         const Decomposition&, const heat::Tuning&);
template std::unique_ptr<Stepper<3>> make_device_stepper(const Communicator&, const heat::Problem&,
                                                         const Decomposition&, const heat::Tuning&);

Calibration calibrate_heat_on_device(const std::vector<double>& working_set_bytes) {
  return heat::make_portable_calibration(DeviceSpace(), working_set_bytes);
}

}  // namespace halocline::drivers
