// The cut cube beside GHEX's two ways: its communication object, and its bulk exchange.

#include <ghex/bulk_communication_object.hpp>
#include <ghex/structured/pattern.hpp>
#include <ghex/structured/regular/domain_descriptor.hpp>
#include <ghex/structured/regular/field_descriptor.hpp>
#include <ghex/structured/regular/halo_generator.hpp>
#include <ghex/structured/rma_range_generator.hpp>

#include "cut_cube.hpp"

namespace halocline::benchmarks {
namespace {

template <int Dim>
void halo_step(benchmark::State& state, bool ghosts_past_edges, PeerGains& gains) {
  namespace regular = ghex::structured::regular;
  using Axes = std::integral_constant<int, Dim>;
  using Numbers = std::array<int, Dim>;
  const Grid<Dim> grid = cut_cube<Dim>(state.range(0), ghosts_past_edges);
  const auto values = grid.template make_field<double>("halocline::benchmark::field");
  const auto numbers = [](const Point& point, int less = 0) {  // the fastest axis first, as GHEX prefers
    Numbers result{};
    for (int axis = 0; axis < Dim; ++axis) result[Dim - 1 - axis] = static_cast<int>(point[axis]) - less;
    return result;
  };

  ghex::context context(MPI_COMM_WORLD, /*thread_safe=*/false);
  const std::vector domains{
      regular::domain_descriptor<int, Axes>(world().rank(), numbers(grid.block().lo), numbers(grid.block().hi, 1))};
  std::array<int, std::size_t{2} * Dim> widths{};
  widths[2 * Dim - 2] = widths[2 * Dim - 1] = 1;
  regular::halo_generator<int, Axes> halos(Numbers{}, numbers(grid.decomposition().domain().hi, 1), widths,
                                           std::array<bool, Dim>{});
  auto pattern = ghex::make_pattern<ghex::structured::grid>(context, halos, domains);
  using Layout = std::conditional_t<Dim == 2, gridtools::layout_map<1, 0>, gridtools::layout_map<2, 1, 0>>;
  auto field = ghex::wrap_field<ghex::cpu, Layout>(domains[0], values.data(),
                                                   numbers(relative_to(grid.block(), grid.padded_block().lo).lo),
                                                   numbers(grid.padded_block().extents()));
  auto single = ghex::make_communication_object<decltype(pattern)>(context);
  ghex::bulk_communication_object<ghex::structured::rma_range_generator, decltype(pattern), decltype(field)> bulk(
      context);
  bulk.add_field(pattern(field));

  race_library(state, grid, values.data(), "ghex",
               {{"object", [&] { single.exchange(pattern(field)).wait(); }}, {"bulk", [&] { bulk.exchange().wait(); }}},
               gains);
}

}  // namespace

void register_benchmarks() { register_cubes("ghex", halo_step<2>, halo_step<3>); }

}  // namespace halocline::benchmarks
