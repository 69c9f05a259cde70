#include <fmt/format.h>

#include <halocline/kernels/diffusion.hpp>
#include <halocline/kernels/diffusion_update.hpp>
#include <halocline/kernels/stencil/host_passes.hpp>
#include <halocline/kernels/stencil/tiling.hpp>
#include <halocline/kernels/stencil/vector_kernel.hpp>
#include <halocline/mpi_models/error.hpp>

namespace halocline {
namespace {

void check_pass(const DiffusionPass& pass, int most_steps, const Point& from, const Point& to, bool same_field) {
  if (pass.steps < 1 || pass.steps > most_steps)
    throw Error(fmt::format("this pass takes 1 to {} steps, not {}", most_steps, pass.steps));
  if (same_field) throw Error("a diffusion pass cannot write the field that it reads");
  const Box read = grow(pass.box, pass.steps, pass.domain);
  for (int axis = 0; axis < max_dimensions; ++axis) {
    if (to[axis] != from[axis] || read.lo[axis] < 0 || read.hi[axis] > from[axis] ||
        pass.box.lo[axis] < read.lo[axis] || pass.box.hi[axis] > read.hi[axis]) {
      throw Error(fmt::format("along axis {}, a pass reads cells [{}, {}) of {} and writes [{}, {}) of {}", axis,
                              read.lo[axis], read.hi[axis], from[axis], pass.box.lo[axis], pass.box.hi[axis],
                              to[axis]));
    }
  }
}

/// One step for cells at the domain's edge, where the field has no ghosts for a sweep to read.
template <class Rule>
void step_at_edge(const Rule& rule, const Box& cells, const Box& domain, const stencil::Operand<double>& field) {
  for (Index i = 0; i < cells.cells(); ++i) {
    const Point within = unravel(i, cells.extents());
    const Point cell{cells.lo[0] + within[0], cells.lo[1] + within[1], cells.lo[2] + within[2]};
    const auto load = [&](int /*field*/, Index dz, Index dy, Index dx) -> Lanes<double, 1> {
      const Point at{cell[0] + dz, cell[1] + dy, cell[2] + dx};
      return intersect({at, {at[0] + 1, at[1] + 1, at[2] + 1}}, domain).empty() ? 0 : *field.cells.at(at);
    };
    rule(load, stencil::Cell<1>{})[0].store(field.result.at(cell));
  }
}

}  // namespace

stencil::Form diffusion_form(int dimensions) {
  return {.dimensions = dimensions, .reach = {1, 1, dimensions == 3 ? 1 : 0}, .reads = 2 * dimensions + 1};
}

double busiest_thread_updates(int dimensions, const DiffusionPass& pass, int threads) {
  return busiest_updates(diffusion_form(dimensions), pass, stencil::Blocking{}.tile_bytes, threads);
}

template <class ExecutionSpace, int Dim>
struct Diffusion<ExecutionSpace, Dim>::State {
  using Rule = stencil::Rule<double, Dim, false, DiffusionUpdate<Dim>, false>;

  Rule rule;
  std::unique_ptr<stencil::HostKernel<double>> kernel = std::make_unique<stencil::VectorKernel<Rule>>(rule);
  stencil::Form form = diffusion_form(Dim);
  stencil::Walls<double> walls{};
  stencil::HostPasses<double> passes{};
};

template <class ExecutionSpace, int Dim>
Diffusion<ExecutionSpace, Dim>::Diffusion(const ExecutionSpace& /*space*/, double rate)
    : state_(new State{typename State::Rule(DiffusionUpdate<Dim>(rate))}) {
  constexpr stencil::WallRule zero{stencil::WallRule::Kind::value, 0};
  state_->walls.rules.fill({zero, zero});
}

template <class ExecutionSpace, int Dim>
void Diffusion<ExecutionSpace, Dim>::advance(const ExecutionSpace& space, const DiffusionPass& pass,
                                             const Field<Dim>& from, const Field<Dim>& to,
                                             const std::function<void()>& poll) const {
  if (pass.box.empty()) return;
  check_pass(pass, max_pass_steps(Dim), extents_of(from), extents_of(to), from.data() == to.data());
  auto& [rule, kernel, form, walls, passes] = *state_;
  const auto array_of = [&, held = state_->form.to_zyx(Box{.hi = extents_of(from)})](const Field<Dim>& field) {
    return stencil::Array<double>::packed(field.data(), held);
  };
  const stencil::Operand<double> field{array_of(from), array_of(from), array_of(to), &walls};
  const stencil::Operands<double> operands{.fields = {&field, 1}};
  const stencil::Pass zyx = form.to_zyx(pass);
  if (pass.steps > 1) return passes.tiles(space, form, *kernel, zyx, operands, stencil::Blocking{}.tile_bytes, poll);

  const Box inner = intersect(zyx.box, stencil::widen(zyx.domain, form.to_zyx(form.reach), -1));
  passes.sweep(space, form, *kernel, inner, operands, poll);
  for_each_outside(zyx.box, inner, [&](const Box& edge) { step_at_edge(state_->rule, edge, zyx.domain, field); });
}

#define HALOCLINE_INSTANTIATE(Space)  \
  template class Diffusion<Space, 2>; \
  template class Diffusion<Space, 3>;
HALOCLINE_FOR_EACH_SPACE(HALOCLINE_INSTANTIATE)

}  // namespace halocline
