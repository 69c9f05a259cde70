// A peak on a flat background, fitted to the events that each rank has.
#include <cmath>
#include <cstdio>
#include <random>

#include <halocline/comm/runtime.hpp>
#include <halocline/solvers/likelihood/fit.hpp>

int main(int argc, char** argv) {
  const halocline::Runtime runtime(argc, argv);
  const Kokkos::View<double**, Kokkos::HostSpace> events("events", 9000, 1);
  std::mt19937 random(runtime.world().rank());
  for (int i = 0; i < 9000; ++i)
    events(i, 0) =
        i % 3 == 0 ? std::normal_distribution(4.0, 0.5)(random) : std::uniform_real_distribution(0.0, 10.0)(random);

  halocline::likelihood::NamedModel model;
  model.add_observable("mass", {0, 10});
  model.add_parameter({.name = "signal", .start = 0.5, .per_event = true});
  model.add_parameter({.name = "background", .start = 0.5, .per_event = true});
  model.add_parameter({.name = "mean", .start = 4.5});
  model.add_parameter({.name = "width", .start = 1, .limits = {0.1, 3}});
  model.add_species("peak", "signal", {"gauss(mean, width)"});
  model.add_species("flat", "background", {"polynomial()"});
  const auto fit = halocline::likelihood::fit(Kokkos::DefaultHostExecutionSpace(), runtime.world(), model, events);

  const double error = fit["mean"].error.value_or(NAN);  // only a valid fit has errors
  if (runtime.world().rank() == 0) std::printf("the peak is at %.3f +- %.3f\n", fit["mean"].value, error);
  return std::abs(fit["mean"].value - 4) < 5 * error && error < 0.02 ? 0 : 1;
}
