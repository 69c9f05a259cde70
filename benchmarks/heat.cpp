// `run heat` with its defaults, tuning included, beside two plain sweeps with the same flags and threads.

#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/comm/grid.hpp>
#include <halocline/kernels/block.hpp>
#include <halocline/solvers/heat/costs.hpp>

#include "harness.hpp"
#include "workloads/heat/run.hpp"

namespace halocline::benchmarks {
namespace {

using Space = Kokkos::DefaultHostExecutionSpace;
constexpr double rate = 0.1;

/// Written for speed: the fewest operations, fused where the target can, with no aliasing.
template <int Dim>
[[gnu::always_inline]] inline double updated(const double* u, Index row, Index plane) {
  double sum = (u[-1] + u[1]) + (u[-row] + u[row]);
  if constexpr (Dim == 3) sum += u[-plane] + u[plane];
#ifdef FP_FAST_FMA
  return std::fma(rate, sum, (1 - 2 * Dim * rate) * u[0]);
#else
  return rate * sum + (1 - 2 * Dim * rate) * u[0];
#endif
}

/// Threads share out the rows, and each row is one vectorised loop.
template <int Dim>
void row_sweep(const Grid<Dim>& grid, const Field<Dim>& from, const Field<Dim>& to) {
  const Index n = grid.block().extent(0);
  const Index row = n + 2;
  Kokkos::parallel_for("halocline::benchmark::rows", Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>(1, n + 1),
                       [=](Index i) {
                         for (Index j = 1; j <= (Dim == 3 ? n : 1); ++j) {
                           const Index start = Dim == 3 ? (i * row + j) * row : i * row;
                           const double* __restrict u = from.data() + start;
                           double* __restrict v = to.data() + start;
#pragma omp simd
                           for (Index k = 1; k <= n; ++k) v[k] = updated<Dim>(u + k, row, row * row);
                         }
                       });
}

/// With tiles of whole rows, the best setting that we know.
template <int Dim>
void mdrange_sweep(const Grid<Dim>& grid, const Field<Dim>& from, const Field<Dim>& to) {
  const Index row = grid.block().extent(0) + 2;
  Kokkos::parallel_for("halocline::benchmark::mdrange", grid.owned(),
                       [=](auto... cell) { to(cell...) = updated<Dim>(&from(cell...), row, row * row); });
}

double run_ours(const heat::Problem& problem) {
  const bool threaded = Space().concurrency() > 1;
  const drivers::Context context{.backend = threaded ? drivers::Backend::openmp : drivers::Backend::serial,
                                 .world = &world()};
  const Decomposition decomposition = problem.decompose(world().topology().placement);
  const Stopwatch watch;
  const heat::Tuning tuning = try_tuning(problem, decomposition, world());
  return run_heat(context, problem, {}, decomposition, tuning, watch.seconds()).seconds;
}

template <int Dim>
void heat(benchmark::State& state, Index n, Index steps) {
  std::array<Index, Dim> extents{};
  extents.fill(n);
  const Grid<Dim> grid(world(), extents);
  Field<Dim> from = grid.template make_field<double>("halocline::benchmark::field");
  Field<Dim> to = grid.template make_field<double>("halocline::benchmark::field");
  const auto timed = [&](auto sweep) {
    return [&, sweep] {
      fill_with_noise(Space{}, 0, Block<Dim>{from, grid.padded_block().lo, grid.block(), grid.block().hi});
      const Stopwatch watch;
      for (Index step = 0; step < steps; ++step, std::swap(from, to)) sweep(grid, from, to);
      return watch.seconds();
    };
  };
  const heat::Problem problem{.extents = {extents.begin(), extents.end()}, .steps = steps, .rate = rate};
  const Race race(state,
                  {{"halocline", [&] { return run_ours(problem); }},
                   {"rows", timed(row_sweep<Dim>)},
                   {"mdrange", timed(mdrange_sweep<Dim>)}},
                  "halocline");

  const auto updates = static_cast<double>(grid.block().cells() * steps);
  for (const char* name : {"halocline", "rows", "mdrange"}) state.counters[name] = updates / race.seconds(name);
  state.counters["gain"] = race.gain_over("rows");
  state.SetLabel(fmt::format("updates a second on {} thread(s)", Space().concurrency()));
}

template <int Dim>
void add(Index n, int turns) {
  if (smoke()) n /= 16;
  const std::string name = fmt::format("heat/{}", fmt::join(std::vector<Index>(Dim, n), "x"));
  benchmark::RegisterBenchmark(name.c_str(), heat<Dim>, n, Index{100})
      ->Iterations(smoke() ? 1 : turns)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

}  // namespace

void register_benchmarks() {
  if (world().size() != 1) throw InputError("this benchmark takes one rank; set its threads with OMP_NUM_THREADS");
  add<2>(480, 41);
  add<2>(8192, 3);
  add<3>(400, 3);
}

}  // namespace halocline::benchmarks
