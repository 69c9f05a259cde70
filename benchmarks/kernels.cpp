// Each kernel alone, on the default execution space.

#include <halocline/comm/grid.hpp>
#include <halocline/kernels/block.hpp>
#include <halocline/kernels/diffusion.hpp>
#include <halocline/kernels/pack.hpp>
#include <halocline/kernels/scaled_copy.hpp>

#include "harness.hpp"

namespace halocline::benchmarks {
namespace {

using Space = Kokkos::DefaultHostExecutionSpace;

template <int Dim>
Block<Dim> noisy_block(Index side) {
  std::array<Index, Dim> extents{};
  extents.fill(side);
  const Grid<Dim> grid(world(), extents, {.halo_width = 0});
  Block<Dim> block{grid.template make_field<double>("halocline::benchmark::field"), {}, grid.block(), grid.block().hi};
  fill_with_noise(Space{}, 0, block);
  return block;
}

template <int Dim>
void diffusion(benchmark::State& state) {
  Block<Dim> from = noisy_block<Dim>(state.range(0));
  Block<Dim> to = noisy_block<Dim>(state.range(0));
  const DiffusionPass pass{from.cells, from.cells, static_cast<int>(state.range(1))};
  const Diffusion<Space, Dim> kernel(Space{}, 1e-6);
  for ([[maybe_unused]] auto iteration : state) {
    kernel.advance(Space{}, pass, from.field, to.field);
    std::swap(from, to);
  }
  state.SetItemsProcessed(state.iterations() * pass.box.cells() * pass.steps);
}

void noise(benchmark::State& state) {
  const Block<2> block = noisy_block<2>(state.range(0));
  for ([[maybe_unused]] auto iteration : state) fill_with_noise(Space{}, 1, block);
  state.SetItemsProcessed(state.iterations() * block.cells.cells());
}

void summary(benchmark::State& state) {
  const Block<2> block = noisy_block<2>(state.range(0));
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(summarize(Space{}, block));
  state.SetItemsProcessed(state.iterations() * block.cells.cells());
}

void stream(benchmark::State& state) {
  const Vector from("halocline::benchmark::from", state.range(0) * state.range(0));
  const Vector to("halocline::benchmark::to", from.size());
  for ([[maybe_unused]] auto iteration : state) scaled_copy(Space{}, 0.5, from, to);
  state.SetBytesProcessed(state.iterations() * static_cast<Index>(2 * from.size() * sizeof(double)));
}

/// One core's limit: independent multiply-adds on whole vectors, all in registers.
void peak(benchmark::State& state) {
  constexpr Index rounds = 10'000;
  detail::Pack factor = detail::Pack{} + 0.5;
  std::array<detail::Pack, 12> sums;
  for (int i = 0; i < std::ssize(sums); ++i) sums[i] = factor * i;
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(factor);
    auto own = sums;
    for (Index round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
      for (detail::Pack& sum : own) sum = detail::multiply_add(sum, factor, factor);
    }
    benchmark::DoNotOptimize(sums = own);
  }
  state.SetItemsProcessed(state.iterations() * rounds * std::ssize(sums) * detail::lanes * 2);
}

}  // namespace

void register_benchmarks() {
  using Values = std::vector<std::int64_t>;
  const auto add = [](const char* name, void (*body)(benchmark::State&), const std::vector<Values>& arguments) {
    auto* const entry =
        benchmark::RegisterBenchmark(name, body)->ArgsProduct(arguments)->UseRealTime()->Unit(benchmark::kMicrosecond);
    if (smoke()) entry->Iterations(1);
  };
  const Values squares = smoke() ? Values{64} : Values{480, 4096};
  const Values cubes = smoke() ? Values{16} : Values{64, 400};
  add("diffusion/2d", diffusion<2>, {squares, {1, 4, 16, 32}});
  add("diffusion/3d", diffusion<3>, {cubes, {1, 4, 8}});
  auto* const limit = benchmark::RegisterBenchmark("peak", peak)->UseRealTime();
  if (smoke()) limit->Iterations(1);
  add("noise", noise, {squares});
  add("summary", summary, {squares});
  add("scaled_copy", stream, {squares});
}

}  // namespace halocline::benchmarks
