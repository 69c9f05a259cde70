#pragma once

#include <halocline/solvers/stencil.hpp>
#include <halocline/solvers/stencil_calibration.hpp>
#include <halocline/solvers/wave/solver.hpp>
#include <halocline/solvers/wave/update.hpp>

namespace halocline::wave {

template <class Space, class Step>
class PortableSolver final : public Solver {
  static constexpr int Dim = Step::dimensions;
  using Data = typename halocline::detail::WithAxes<float, Dim>::Type;
  static constexpr bool on_host = std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>;

 public:
  PortableSolver(const Space& space, const Communicator& world, const Problem& problem,
                 const Decomposition& decomposition, const stencil::Tuning& tuning)
      : space_(space),
        job_(stencil::job_in<Space>(problem)),
        grid_(world, decomposition, field_shape(job_, tuning.depth)),
        stencil_(space, grid_, {}, options_for(job_, tuning)) {
    world.agree([&] {
      for (int i = 0; i < 3; ++i) {
        fields_[i] = grid_.template make_field<float>("halocline::wave::field", space);
        if constexpr (on_host) {
          mirrors_[i] = fields_[i];
        } else {
          mirrors_[i] = grid_.template make_field<float>("halocline::wave::mirror", Kokkos::HostSpace());
        }
      }
    });
    stencil_.prepare(problem.steps, levels(), fields_[2]);
  }

  [[nodiscard]] Fields fields() override {
    if (std::exchange(stale_, false)) mirror(2, false);
    return {mirrors_[0].data(), mirrors_[1].data(), mirrors_[2].data(), grid_.padded_block(), grid_.block()};
  }

  void start(const Survey& survey, Index first_step) override {
    for (float& value : std::span(mirrors_[2].data(), mirrors_[2].size())) {
      const double courant_number = value * survey.time_step / survey.spacing;
      value = static_cast<float>(courant_number * courant_number);
    }
    mirror(3, true);
    stencil_.add_sources(cells_of(survey.sources),
                         [survey](Index /*source*/, Index step) { return survey.wavelet(step); });
    stencil_.add_receivers(cells_of(survey.receivers));
    stencil_.set_step(first_step);
  }

  void take_steps(Index steps) override {
    stencil_.advance(steps, levels(), fields_[2]);
    stale_ = true;
  }

  void take_samples(std::vector<double>& samples) override {
    const auto taken = stencil_.take_samples();
    samples.insert(samples.end(), taken.data(), taken.data() + taken.size());
  }

  [[nodiscard]] Traffic traffic() const override { return stencil_.traffic(); }
  [[nodiscard]] std::vector<Connection> connections() const override { return stencil_.connections(); }

 private:
  [[nodiscard]] auto levels() const {
    return with_previous(with_boundary(fields_[0], Condition::value(0)), fields_[1]);
  }

  static std::vector<std::array<Index, Dim>> cells_of(const std::vector<Point>& points) {
    std::vector<std::array<Index, Dim>> cells;
    for (const Point& point : points) std::copy_n(point.begin(), Dim, cells.emplace_back().begin());
    return cells;
  }

  /// The first `count` fields, to a device or from it.
  void mirror(int count, bool upload) const {
    const stencil::BackendOf<Space, float, Dim> backend(space_, false);
    for (int i = 0; i < count && !on_host; ++i) {
      const std::size_t bytes = fields_[i].size() * sizeof(float);
      upload ? backend.upload(fields_[i].data(), mirrors_[i].data(), bytes)
             : backend.download(mirrors_[i].data(), fields_[i].data(), bytes);
    }
  }

  Space space_;
  stencil::Job job_;
  Grid<Dim> grid_;
  std::array<Kokkos::View<Data, Kokkos::LayoutRight, typename Space::memory_space>, 3>
      fields_;  // now, before and the medium
  std::array<Kokkos::View<Data, Kokkos::LayoutRight, Kokkos::HostSpace>, 3> mirrors_;
  bool stale_ = false;
  Stencil<Dim, Step, Space> stencil_;
};

template <class Space>
std::unique_ptr<Solver> make_portable_solver(const Space& space, const Communicator& world, const Problem& problem,
                                             const Decomposition& decomposition, const stencil::Tuning& tuning) {
  std::unique_ptr<Solver> solver;
  with_update(problem, [&](auto update) {
    solver = std::make_unique<PortableSolver<Space, decltype(update)>>(space, world, problem, decomposition, tuning);
  });
  if (!solver) throw InputError("a wave has 2 or 3 dimensions, and an order of 2, 4, 6 or 8");
  return solver;
}

template <class Space>
Calibration make_portable_calibration(const Space& space, const std::vector<double>& working_set_bytes) {
  stencil::Calibrator<float, Space> calibrator(space, working_set_bytes);
  for (const int dimensions : {2, 3}) {
    for (const int order : {2, 4, 6, 8}) {
      const Problem problem{{.extents = std::vector<Index>(dimensions, 1)}, order};
      with_update(problem, [&](auto update) {
        calibrator.template add<decltype(update)::dimensions, false, true, false>(problem.job(), update);
      });
    }
  }
  return calibrator;
}

}  // namespace halocline::wave
