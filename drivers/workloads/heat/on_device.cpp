#include <halocline/solvers/heat/device_calibration.hpp>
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
    if (std::exchange(stale_, false)) copy(mirror_, solver_.field());
    const Grid<Dim>& grid = solver_.grid();
    return {mirror_, grid.padded_block().lo, grid.block(), grid.decomposition().domain().hi};
  }

  void commit() override { copy(solver_.field(), mirror_); }

  void take_steps(Index steps) override {
    solver_.take_steps(steps);
    stale_ = true;
  }

  [[nodiscard]] const Halo& halo() const override { return solver_.halo(); }

 private:
  template <class To, class From>
  void copy(const To& to, const From& from) const {
    using Kokkos::LayoutRight;
    Kokkos::deep_copy(space_, Kokkos::View<double*, LayoutRight, typename To::memory_space>(to.data(), to.size()),
                      Kokkos::View<double*, LayoutRight, typename From::memory_space>(from.data(), from.size()));
    halocline::detail::fence(space_, "halocline::heat");
  }

  DeviceSpace space_;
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
  return heat::calibrate_device(DeviceSpace(), working_set_bytes);
}

}  // namespace halocline::drivers
