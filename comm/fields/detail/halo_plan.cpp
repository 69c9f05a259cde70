#include "halo_plan.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>

#include "carrier.hpp"

namespace halocline::detail {

class HaloPlan::State {
 public:
  State(const Communicator& communicator, Outline its_outline, const std::vector<AgreedField>& fields,
        std::unique_ptr<const Executor> executor, const HaloOptions& options)
      : outline(std::move(its_outline)), own_executor(std::move(executor)) {
    kinds.reserve(fields.size());
    step.fields.reserve(fields.size());
    step.in_order.reserve(fields.size());
    walls.reserve(max_walls);
    for (const AgreedField& field : fields) {
      FieldKind* kind = kind_of(field.layout);
      if (kind == nullptr) kind = &kinds.emplace_back(outline, field);
      ++kind->planned;
      step.fields.push_back({.kind = kind, .shares = kind->shares(std::nullopt).data()});
    }
    step.executor = own_executor.get();
    communicator.agree([&] {
      carrier = on_device() ? make_device_carrier(outline, step, options) : make_host_carrier(outline, step);
    });
    for (const TradeRange trades : outline.phases())
      engines.emplace_back(communicator, channels(trades), carrier->engine_options(options));
  }

  [[nodiscard]] bool on_device() const { return dynamic_cast<const Device*>(own_executor.get()) != nullptr; }

  FieldKind* kind_of(const FieldLayout& layout) {
    const auto found =
        std::ranges::find(kinds, layout, [](const FieldKind& kind) -> auto& { return kind.field().layout; });
    return found == kinds.end() ? nullptr : &*found;
  }

  std::vector<Channel> channels(TradeRange trades) {
    std::vector<Channel> all;
    for (std::size_t trade = trades.first; trade < trades.last; ++trade) {
      for (const Way way : {&TradeShares::sent, &TradeShares::received}) {
        if (step.bytes(trade, way) == 0) continue;
        Channel& channel = all.emplace_back(carrier->channel(trade, way));
        channel.peer = outline.peers()[trade];
        (way == &TradeShares::sent ? channel.send_bytes : channel.receive_bytes) = step.bytes(trade, way);
      }
    }
    return all;
  }

  /// For other fields or another depth than the last step had.
  void reshape() {
    step.in_order.clear();
    const auto alignment = [](const ChosenField* field) {
      const int bytes = field->kind->field().layout.element_bytes;
      return bytes & -bytes;
    };
    for (ChosenField& field : step.fields) {
      field.shares = field.kind->shares(depth).data();
      step.in_order.insert(std::ranges::upper_bound(step.in_order, alignment(&field), std::greater{}, alignment),
                           &field);
    }
    for (std::size_t phase = 0; phase < engines.size(); ++phase) {
      for (std::size_t trade = outline.phases()[phase].first; trade < outline.phases()[phase].last; ++trade) {
        engines[phase].shorten(outline.peers()[trade], step.bytes(trade, &TradeShares::sent),
                               step.bytes(trade, &TradeShares::received));
      }
    }
  }

  void check_depth(const PerAxis<Index>& layers) const {
    refuse_if(!outline.blocks(), "only a grid's halo has a depth");
    const HaloShape& shape = outline.blocks()->shape;
    Index widest = 0;
    for (int axis = 0; axis < outline.dimensions(); ++axis)
      widest = std::max({widest, shape.below(axis), shape.above(axis)});
    for (int axis = 0; axis < outline.dimensions(); ++axis) {
      refuse_if(layers[axis] < 0 || layers[axis] > widest, "an exchange cannot have a depth of {} in a halo of {}",
                layers[axis], widest);
    }
  }

  /// Of the ghosts that take part in this step.
  [[nodiscard]] HaloShape shape_of(const ChosenField& field) const {
    const HaloShape shape = outline.shape_with(field.kind->field().staggered);
    return depth ? shape.no_deeper_than(*depth) : shape;
  }

  /// Only a step's fields vouch for the type of its executor.
  void use(const Executor* executor) {
    step.executor = executor != nullptr && !step.fields.empty() ? executor : own_executor.get();
  }
  [[nodiscard]] std::size_t phase() const { return step.reduction ? engines.size() - 1 - turn : turn; }

  Outline outline;
  std::unique_ptr<const Executor> own_executor;
  std::vector<FieldKind> kinds;
  Step step;
  std::unique_ptr<Carrier> carrier;
  std::vector<Exchange> engines;  // by phase
  std::vector<Wall> walls;

  std::optional<PerAxis<Index>> depth;
  std::size_t chosen = 0;  // so far
  std::size_t turn = 0;    // of the phase that started last
  bool in_flight = false;
};

HaloPlan::HaloPlan(const Communicator& communicator, const Decomposition& decomposition, const HaloShape& shape,
                   std::span<const FieldRef> fields, std::unique_ptr<const Executor> executor,
                   const HaloOptions& options) {
  Outline::Blocks blocks{decomposition, shape, options.order};
  blocks.shape.staggered = false;
  const Point extents = padded_block(decomposition, communicator.rank(), blocks.shape).extents();
  const std::vector<AgreedField> agreed =
      agree_on_fields(communicator, fields,
                      {.extents = std::span(extents).first(decomposition.dimensions()),
                       .idle = decomposition.block_of(communicator.rank()).empty(),
                       .may_stagger = true});
  std::vector<PerAxis<bool>> staggerings;
  for (const AgreedField& field : agreed) {
    if (std::ranges::count(staggerings, field.staggered) == 0) staggerings.push_back(field.staggered);
  }
  state_ = std::make_unique<State>(communicator, Outline(communicator.rank(), std::move(blocks), staggerings), agreed,
                                   std::move(executor), options);
}

HaloPlan::HaloPlan(const Communicator& communicator, const std::vector<IndexNeighbour>& neighbours, Index items,
                   std::span<const FieldRef> fields, std::unique_ptr<const Executor> executor,
                   const HaloOptions& options)
    : state_(std::make_unique<State>(communicator, Outline(communicator.rank(), neighbours),
                                     agree_on_fields(communicator, fields, {.extents = std::array{items}}),
                                     std::move(executor), options)) {}

HaloPlan::~HaloPlan() = default;

void SharedPlan::destroy(HaloPlan* plan) { delete plan; }

void HaloPlan::open(std::optional<Reduction> reduction, const Depth* depth) {
  State& state = *state_;
  if (state.in_flight) throw Error("a halo exchange was started twice without a finish");
  if (depth != nullptr || state.depth) {
    if (depth != nullptr) state.check_depth(depth->layers);
    const auto layers = depth != nullptr ? std::optional(depth->layers) : std::nullopt;
    if (std::exchange(state.depth, layers) != layers) state.step.reshaped = true;
  }
  state.step.reduction = reduction;
  state.chosen = 0;
  for (FieldKind& kind : state.kinds) kind.chosen = 0;
}

void HaloPlan::choose(const FieldRef& field) {
  State& state = *state_;
  Step& step = state.step;
  const std::size_t number = state.chosen++;
  FieldKind* const kind = state.kind_of(field.layout);
  if (kind == nullptr) {
    std::vector<FieldLayout> planned;
    for (const FieldKind& one : state.kinds) planned.push_back(one.field().layout);
    refuse_layout(planned, field.layout, number);
  }
  if (++kind->chosen > kind->planned) refuse_count(field.layout, kind->planned, number);
  if (step.reduction && field.combine == nullptr) {
    throw Error(fmt::format("this accumulation needs operator{} of every field's scalar type",
                            step.reduction == Reduction::sum ? "+=" : "<"));
  }
  if (number == step.fields.size()) step.fields.emplace_back();
  ChosenField& chosen = step.fields[number];
  if (std::exchange(chosen.kind, kind) != kind) step.reshaped = true;
  chosen.data = field.data;
  chosen.combine = field.combine;
  chosen.argument = field.argument;
}

void HaloPlan::check(const WallNeeds& needs) const {
  const State& state = *state_;
  refuse_if(!state.outline.blocks(), "only a grid's fields have boundary conditions");
  check_walls(state.outline.blocks()->decomposition, state.shape_of(state.step.fields[state.chosen - 1]), needs);
}

void HaloPlan::move(std::size_t number, std::byte* data) { state_->step.fields[number].data = data; }

void HaloPlan::begin(const Executor* executor, Accumulate accumulate) {
  State& state = *state_;
  Step& step = state.step;
  if (step.fields.size() != state.chosen) {
    step.fields.resize(state.chosen);
    step.reshaped = true;
  }
  if (step.reshaped) state.reshape();
  state.use(executor);
  step.accumulate = accumulate;
  state.carrier->begin();
  step.reshaped = false;
  state.in_flight = true;
  state.turn = 0;
  state.carrier->start(state.phase(), state.engines[state.phase()]);
}

void HaloPlan::advance() { state_->engines[state_->phase()].progress(); }

void HaloPlan::end(const Executor* executor) {
  State& state = *state_;
  state.in_flight = false;
  state.use(executor);
  state.carrier->finish(state.phase(), state.engines[state.phase()]);
  while (state.turn + 1 < state.engines.size()) {
    ++state.turn;
    state.carrier->start(state.phase(), state.engines[state.phase()]);
    state.carrier->finish(state.phase(), state.engines[state.phase()]);
  }
}

void HaloPlan::close() { state_->carrier->end(); }

bool HaloPlan::abandon(const Executor* executor) {
  State& state = *state_;
  state.in_flight = false;
  state.use(executor);
  state.step.executor->fence();
  if (state.engines[state.phase()].abandon()) return true;
  state.carrier->leak_buffers();
  return false;
}

HaloPlan::Walls HaloPlan::walls(std::size_t field, const WallNeeds& needs, WallStage stage) {
  State& state = *state_;
  const ChosenField& chosen = state.step.fields[field];
  const Decomposition& decomposition = state.outline.blocks()->decomposition;
  const int rank = state.outline.rank();
  find_walls(decomposition, rank, state.shape_of(chosen), needs, stage, state.walls);
  FieldPlace place{dimensions(), padded_block(decomposition, rank, state.outline.blocks()->shape).lo};
  for (int axis = 0; axis < place.dimensions; ++axis)
    place.periods[axis] = decomposition.periodic(axis) ? decomposition.domain().extent(axis) : 0;
  return {*state.step.executor, place, state.walls};
}

int HaloPlan::dimensions() const { return state_->outline.dimensions(); }

Traffic HaloPlan::traffic() const {
  Traffic total;
  for (const Exchange& engine : state_->engines) total += engine.traffic();
  return total;
}

std::vector<Connection> HaloPlan::connections() const {
  std::vector<Connection> all;
  for (const Exchange& engine : state_->engines) std::ranges::move(engine.connections(), std::back_inserter(all));
  for (Connection& connection : all) state_->carrier->explain(connection);
  return all;
}

}  // namespace halocline::detail
