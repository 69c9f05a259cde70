#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/refusal.hpp>
#include <halocline/solvers/likelihood/sample.hpp>

#include "detail/bins.hpp"
#include "detail/weights.hpp"

namespace halocline::likelihood {

struct Collector::State {
  SampleModel model;
  Deal deal;
  std::string source;
  LastColumn last;
  std::size_t observables = model.observables.size();
  std::size_t stride = observables + (last.kind == LastColumn::Kind::none ? 0 : 1);

  std::vector<double> own{};
  std::vector<double> bins{};  // all rows, as long as they may be a histogram
  std::vector<Index> outside = std::vector<Index>(observables);
  std::vector<double> beyond = std::vector<double>(observables, HUGE_VAL);
  Index events = 0;
  Index dropped = 0;
  double least_weight = HUGE_VAL;
  double most_weight = -HUGE_VAL;
  ExactSum dropped_weights{};
  ExactSum weights{};
  ExactSum squared_weights{};
  ExactSum negative_weights{};
  WeightTail tail{};

  void add(std::span<const double> row) {
    bool inside = true;
    for (std::size_t i = 0; i < observables; ++i) {
      if (model.indexed.ranges[i].holds(row[i])) continue;
      ++outside[i];
      if (row[i] > model.indexed.ranges[i].high) beyond[i] = std::min(beyond[i], row[i]);
      inside = false;
    }
    dropped += inside ? 0 : 1;
    if (!inside && stride > observables) dropped_weights += row.back();
    if (!inside) return;
    if (deal.owner(events++) == deal.rank) own.insert(own.end(), row.begin(), row.end());
    if (last.kind == LastColumn::Kind::none) return;

    if (may_be_bins()) bins.insert(bins.end(), row.begin(), row.end());
    const double weight = row.back();
    least_weight = std::min(least_weight, weight);
    most_weight = std::max(most_weight, weight);
    weights += weight;
    squared_weights += weight * weight;
    if (weight < 0) negative_weights += weight;
    tail.add(weight);
  }

  [[nodiscard]] bool may_be_bins() const {
    constexpr Index most_rows_searched = 1 << 18;
    return last.kind == LastColumn::Kind::counts || (stride > observables && events <= most_rows_searched);
  }

  [[nodiscard]] Census census() const {
    if (stride == observables) return {events, dropped, static_cast<double>(events), static_cast<double>(events)};
    const Census census{events,
                        dropped,
                        weights.value(),
                        squared_weights.value(),
                        least_weight == most_weight,
                        negative_weights.value(),
                        tail.index()};
    refuse_if(!(census.weights > 0) || !std::isnormal(census.typical_weight()),
              "{}: the weights in '{}' add up to {} and their squares to {}; both must be above 0", source, last.name,
              census.weights, census.squared_weights);
    return census;
  }

  [[nodiscard]] Sample binned_sample() const {
    const bool unasked = last.kind == LastColumn::Kind::weights;
    refuse_if(unasked && !has_whole_counts(bins, stride),
              "{}: its rows are the bins of a histogram, but '{}' has numbers that are not counts, and their errors "
              "are not known; fit the weighted events themselves",
              source, last.name);
    const Histogram histogram = histogram_of_rows(model, bins, beyond, source);
    ExactSum unused = ExactSum(dropped_weights) += weights;  // a row may stand for a bin that begins where a range ends
    for (const double count : histogram.counts) unused += -count;
    Sample sample = sample_of(histogram, unused.value(), source);
    if (unasked) {
      sample.warnings.push_back(
          fmt::format("{}: its rows are the bins of a histogram, so '{}' is taken as counts", source, last.name));
    }
    return sample;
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

Collector::Collector(const SampleModel& model, Deal deal, std::string source, LastColumn last)
    : state_(new State{model, deal, std::move(source), std::move(last)}) {}

Collector::~Collector() = default;

void Collector::add(std::span<const double> rows) {
  for (; rows.size() >= state_->stride; rows = rows.subspan(state_->stride)) state_->add(rows.first(state_->stride));
}

Sample Collector::sample(const Team& team) const {
  const State& all = *state_;
  refuse_if(all.events + all.dropped == 0, all.source + ": there are no rows");
  refuse_if(all.events == 0, "{}: no event is left to fit: {}", all.source, all.describe_dropped());
  const bool weighted = all.stride > all.observables && (all.least_weight != 1 || all.most_weight != 1);
  if (all.last.kind == LastColumn::Kind::counts || (weighted && all.may_be_bins() && are_bins(all.model, all.bins)))
    return all.binned_sample();

  Sample sample{
      .own = Events(static_cast<Index>(all.own.size() / all.stride), static_cast<int>(all.observables), weighted),
      .census = all.census()};
  team.on_threads([&](auto space) { copy_events(space, all.own, static_cast<int>(all.stride), sample.own); });
  if (all.dropped > 0) sample.warnings.push_back(fmt::format("{}: {}", all.source, all.describe_dropped()));
  return sample;
}

Dataset Dataset::observed(const NamedModel& model, std::vector<Sample> samples) {
  Dataset data{.samples = std::move(samples)};
  data.model = model.scaled_to(data.census().weights);
  for (Parameter& parameter : data.model.parameters) {
    if (parameter.free()) parameter.truth.reset();
  }
  return data;
}

Census Dataset::census() const {
  Census total;
  for (const Sample& sample : samples) {
    total.events += sample.census.events;
    total.dropped += sample.census.dropped;
    total.weights += sample.census.weights;
    total.squared_weights += sample.census.squared_weights;
  }
  return total;
}

bool Dataset::weighted() const {
  return std::ranges::any_of(samples, [](const Sample& sample) { return sample.own.weighted; });
}

}  // namespace halocline::likelihood
