// What a hybrid code needs besides halos: output, timers, sums that do not depend on the layout, and a plan that says
// what it chose. Give it a machine file to see transports chosen by cost.

#include <cmath>
#include <iomanip>
#include <iostream>
#include <numbers>

#include <halocline/comm/halo.hpp>
#include <halocline/comm/output.hpp>
#include <halocline/comm/reproducible_sum.hpp>
#include <halocline/comm/runtime.hpp>
#include <halocline/comm/timers.hpp>

int main(int argc, char** argv) {
  using halocline::Index;
  constexpr Index terms = 1'000'000;

  const halocline::Runtime runtime(argc, argv);  // an exception that nothing catches ends every rank, with its cause
  const halocline::Communicator& world = runtime.world();
  const auto output = halocline::Output::from_one_rank(world);
  halocline::Timers timers(world);

  const halocline::Grid<1> grid(world, {terms});
  const auto u = grid.make_field<double>("u");
  halocline::HaloOptions options;
  if (argc > 1) options.machine = halocline::read_machine(world, argv[1]);
  const halocline::Halo halo(grid, u, options);
  std::cout << gather_lines(world, halo.describe());

  auto summing = timers.time_synchronised("sum");
  const double sum = reproducible_sum(world, "basel", grid.owned(), [first = grid.padded_block().lo[0]](Index i) {
    const auto k = static_cast<double>(first + i + 1);
    return 1 / (k * k);
  });
  summing.stop();
  {
    const auto everyone = halocline::Output::from_all_ranks(world);
    std::cout << "my sum is " << std::setprecision(17) << sum << '\n';  // the same digits on any ranks and threads
  }
  std::cout << timers.report();
  return std::abs(sum + 1.0 / terms - std::numbers::pi * std::numbers::pi / 6) < 1e-12 ? 0 : 1;
}
