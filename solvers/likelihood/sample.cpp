#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/bytes.hpp>
#include <halocline/base/refusal.hpp>
#include <halocline/solvers/likelihood/sample.hpp>

#include "detail/weights.hpp"

namespace halocline::likelihood {

struct Collector::State {
  NamedModel model;
  Deal deal;
  std::string source;
  std::string weight_name;
  std::size_t observables = model.observables.size();
  std::size_t stride = observables + (weight_name.empty() ? 0 : 1);

  std::vector<double> own{};
  std::vector<Index> outside = std::vector<Index>(observables);
  Index events = 0;
  Index dropped = 0;
  double least_weight = HUGE_VAL;
  double most_weight = -HUGE_VAL;
  ExactSum weights{};
  ExactSum squared_weights{};
  ExactSum negative_weights{};
  WeightTail tail{};

  void add(std::span<const double> row) {
    bool inside = true;
    for (std::size_t i = 0; i < observables; ++i) {
      if (model.indexed.ranges[i].holds(row[i])) continue;
      ++outside[i];
      inside = false;
    }
    dropped += inside ? 0 : 1;
    if (!inside) return;
    if (deal.owner(events++) == deal.rank) own.insert(own.end(), row.begin(), row.end());
    if (weight_name.empty()) return;

    const double weight = row.back();
    least_weight = std::min(least_weight, weight);
    most_weight = std::max(most_weight, weight);
    weights += weight;
    squared_weights += weight * weight;
    if (weight < 0) negative_weights += weight;
    tail.add(weight);
  }

  [[nodiscard]] std::string describe_dropped() const {
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < observables; ++i) {
      const auto [low, high] = model.indexed.ranges[i];
      if (outside[i] > 0)
        parts.push_back(fmt::format("{} outside {} = [{}, {}]", outside[i], model.observables[i], low, high));
    }
    return fmt::format("{} of {} events are dropped ({})", dropped, events + dropped, fmt::join(parts, ", "));
  }
};

Collector::Collector(const NamedModel& model, Deal deal, std::string source, std::string weight_name)
    : state_(new State{model, deal, std::move(source), std::move(weight_name)}) {
  refuse_if(model.observables.empty() || model.species.empty(), model.path + ": it needs an observable and a species");
}

Collector::~Collector() = default;

void Collector::add(std::span<const double> rows) {
  for (; rows.size() >= state_->stride; rows = rows.subspan(state_->stride)) state_->add(rows.first(state_->stride));
}

Census Collector::census() const {
  const State& all = *state_;
  refuse_if(all.events + all.dropped == 0, all.source + ": there are no rows");
  refuse_if(all.events == 0, "{}: no event is left to fit: {}", all.source, all.describe_dropped());
  const auto count = static_cast<double>(all.events);
  if (all.weight_name.empty()) return {all.events, all.dropped, count, count};

  const Census census{all.events,
                      all.dropped,
                      all.weights.value(),
                      all.squared_weights.value(),
                      all.least_weight == all.most_weight,
                      all.negative_weights.value(),
                      all.tail.index()};
  refuse_if(!(census.weights > 0) || !std::isnormal(census.typical_weight()),
            "{}: the weights in '{}' add up to {} and their squares to {}; both must be above 0", all.source,
            all.weight_name, census.weights, census.squared_weights);
  return census;
}

Sample Collector::sample(const AnySpace& any_space) const {
  const State& all = *state_;
  const Census counted = census();
  const bool weighted = !counted.equal_weights || counted.weights != static_cast<double>(counted.events);
  Sample sample{Events(all.deal.share(all.events), static_cast<int>(all.observables), weighted), counted,
                all.model.scaled_to(counted.weights)};
  with_space(any_space, [&](auto space) { copy_events(space, all.own, static_cast<int>(all.stride), sample.own); });
  for (Parameter& parameter : sample.model.parameters) parameter.truth.reset();
  if (all.dropped > 0) sample.warnings.push_back(fmt::format("{}: {}", all.source, all.describe_dropped()));
  return sample;
}

Sample collect(const AnySpace& space, const Communicator& world, const NamedModel& model,
               const AnyMatrix<const double>& rows) {
  constexpr Index batch = 64 * block_events;
  const auto count = static_cast<Index>(rows.extent(0));
  const Index columns = world.all_reduce(Index{count > 0 ? rows.extent_int(1) : 0}, Reduction::max);
  const bool weighted = columns > std::ssize(model.observables);
  world.agree([&] {
    refuse_if(count > 0 && rows.extent(1) != model.observables.size() + (weighted ? 1 : 0),
              "rank {}'s events have {} column(s); every rank's need the {} observable(s), and may have a weight",
              world.rank(), rows.extent(1), model.observables.size());
  });

  Collector collector(model, deal_of(world), "the events", weighted ? "the last column" : "");
  for (int rank = 0; rank < world.size(); ++rank) {
    for (Index first = 0;; first += batch) {
      std::vector<double> some;
      for (Index row = first; rank == world.rank() && row < std::min(first + batch, count); ++row) {
        for (Index column = 0; column < columns; ++column) some.push_back(rows(row, column));
      }
      some = from_bytes<double>(world.broadcast(bytes_of<double>(some), rank));
      if (some.empty()) break;
      collector.add(some);
    }
  }
  return collector.sample(space);
}

}  // namespace halocline::likelihood
