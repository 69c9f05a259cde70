#include <halocline/kernels/likelihood/likelihood.hpp>

#include "detail/blocks.hpp"
#include "detail/sweep.hpp"

namespace halocline::likelihood {
namespace {

template <class Space>
void compute_constants(const Space& space, const Model& model, const Plan& plan, const Events& events,
                       const Tiles& cached) {
  struct Constant {
    Curve curve;
    int observable;
    int column;
  };
  std::vector<Constant> constants;
  for (std::size_t species = 0; species < plan.products.size(); ++species) {
    for (const int observable : plan.products[species].constant_observables) {
      constants.push_back({Curve(model.species[species].densities[observable], model.ranges[observable], {}),
                           observable, plan.products[species].cached_column});
    }
  }
  for_each_tile("halocline::likelihood::constants", space, events.count, [&](int, Index tile) {
    for (const auto& [curve, observable, column] : constants) {
      Row density;
      curve.evaluate(events.tiles(tile, observable), density);
      multiply(1, std::array<const Row*, 2>{&density, &cached(tile, column)}, cached(tile, column));
    }
  });
}

}  // namespace

struct Likelihood::State {
  Model model;
  Events events;
  Plan plan{model};
  Tiles cached{events.count, plan.cached_columns};
  bool has_constants = false;
  std::vector<Sweep> sweeps;
};

template <class Space>
Likelihood::Likelihood(const Space& space, const Model& model, const Events& events)
    : state_(std::make_unique<State>(State{model, events})) {
  for_each_tile("halocline::likelihood::first_touch", space, events.count, [&](int, Index tile) {
    for (int column = 0; column < state_->plan.cached_columns; ++column) state_->cached(tile, column).fill(1);
  });
  for (int worker = 0; worker < space.concurrency(); ++worker)
    state_->sweeps.emplace_back(state_->plan, state_->events, state_->cached);
}

Likelihood::~Likelihood() = default;

template <class Space>
Evaluation Likelihood::evaluate(const Space& space, const Values& values, const Request& request, const AddUp& add_up) {
  Plan& plan = state_->plan;
  std::vector<Sweep>& sweeps = state_->sweeps;
  if (!std::exchange(state_->has_constants, true))
    compute_constants(space, state_->model, plan, state_->events, state_->cached);
  plan.set(values, request.order);
  for (Sweep& sweep : sweeps) sweep.begin(request);
  for_each_block("halocline::likelihood::evaluate", space, state_->events.count,
                 [&](int worker, Index first, Index end) { sweeps[worker].add_block(first, end); });

  std::vector<ExactSum> sums(plan.sum_count(request));
  for (const Sweep& sweep : sweeps) {
    for (std::size_t i = 0; i < sweep.sums().size(); ++i) sums[i] += sweep.sums()[i];
  }
  add_up(sums);
  return plan.conclude(request, sums);
}

std::optional<Index> Likelihood::first_bad_event() const {
  const Index first = std::ranges::min_element(state_->sweeps, {}, &Sweep::first_bad_event)->first_bad_event();
  return first < state_->events.count ? std::optional(first) : std::nullopt;
}

#define HALOCLINE_INSTANTIATE(Space)                                          \
  template Likelihood::Likelihood(const Space&, const Model&, const Events&); \
  template Evaluation Likelihood::evaluate(const Space&, const Values&, const Request&, const AddUp&);
HALOCLINE_FOR_EACH_SPACE_AND_THREAD(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE

}  // namespace halocline::likelihood
