#include <numeric>

#include <fmt/ranges.h>

#include <halocline/base/refusal.hpp>
#include <halocline/solvers/likelihood/truth.hpp>

namespace halocline::likelihood {
namespace {

Values truth_values(const NamedModel& model) {
  Values truth;
  for (const Parameter& parameter : model.parameters) truth.push_back(parameter.truth.value_or(parameter.start));
  return truth;
}

/// Throws InputError unless events can be drawn.
double total_yield(const SampleModel& sample, const Values& quantities) {
  constexpr std::string_view when = "at the truth values";
  if (const auto flaw = find_undefined(sample.indexed, quantities)) throw InputError(sample.describe(*flaw, when));
  if (const auto flaws = find_negative(sample.indexed, quantities); !flaws.empty())
    throw InputError(sample.describe(flaws[0], when));
  double total = 0;
  for (std::size_t i = 0; i < sample.species.size(); ++i) {
    const double yield = sample.indexed.species[i].yield.at(quantities);
    total += yield;
    if (!(yield >= 0) || std::isinf(yield) || (total == 0 && i + 1 == sample.species.size())) {
      throw InputError(
          sample.describe_yield(i, fmt::format("has a yield of {}, from which no events can be drawn", yield), when));
    }
  }
  return total;
}

}  // namespace

Truth::Truth(const NamedModel& model, double events) : model_(model.scaled_to(events)) {
  model.check_complete();
  std::vector<std::string> lacking;
  for (const Parameter& parameter : model.parameters) {
    refuse_if(parameter.per_event && events == 0, "{}: '{}' is per_event, so the number of events must be given",
              Place{model.path, parameter.line}.str(), parameter.name);
    if (parameter.free() && !parameter.truth) lacking.push_back(parameter.name);
  }
  if (!lacking.empty()) {
    warnings_.push_back(
        fmt::format("{}: generating from the start of {}, for lack of a truth", model.path, fmt::join(lacking, ", ")));
  }
  settle(events);
}

Truth::Truth(const Dataset& like, const Values& values) : model_(like.model) {
  refuse_if(like.weighted(), "samples cannot be drawn like events that have weights");
  for (auto value = values.begin(); Parameter & parameter : model_.parameters)
    parameter.truth = parameter.free() ? *value++ : parameter.truth.value_or(parameter.start);
  settle(0);
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    const SampleModel& sample = model_.samples[i];
    if (const auto& bins = like.samples[i].histogram) {
      sources_[i] = Histogram{
          bins->edges, expected_counts(sample.indexed, *bins, values_of(sample.quantities, truth_values(model_)))};
    }
  }
}

void Truth::settle(double events) {
  const Values truth = truth_values(model_);
  for (const SampleModel& sample : model_.samples) {
    const Values quantities = values_of(sample.quantities, truth);
    mean_events_.push_back(total_yield(sample, quantities));
    sources_.emplace_back(Generator(sample.indexed, quantities));
  }
  const double total = std::accumulate(mean_events_.begin(), mean_events_.end(), 0.0);
  scale_yields(truth, events > 0 ? events / total : 1);
  for (double& mean : mean_events_) mean = events > 0 ? mean / total * events : mean;
}

void Truth::scale_yields(const Values& truth, double factor) {
  std::vector<Operand> movable;  // a fit cannot follow with what is fixed or constrained
  for (int i = 0; const Parameter& parameter : model_.parameters) {
    movable.push_back({parameter.fixed || parameter.constraint ? -1 : i, truth[i]});
    ++i;
  }
  std::vector<SampleModel> samples;
  for (const SampleModel& sample : model_.samples) samples.push_back(sample.substituted(movable));
  Values scaled = truth;
  for (const int i : scaling_parameters(samples, truth)) scaled[i] *= factor;

  Values settled = scaled;
  for (const SampleModel& sample : samples) {
    for (std::size_t i = 0; i < sample.species.size(); ++i) {
      const Expression yield = sample.expression(sample.indexed.species[i].yield);
      if (std::abs(yield.at(scaled) - factor * yield.at(truth)) <= 1) continue;
      for (const int parameter : yield.parameters()) settled[parameter] = truth[parameter];
      warnings_.push_back(
          sample.describe_yield(i, fmt::format("gets {:.0f} events, but the truth of its yield stays at {:.6g}; "
                                               "generate {:.0f} events, the sum of the yields",
                                               factor * yield.at(truth), yield.at(truth),
                                               std::accumulate(mean_events_.begin(), mean_events_.end(), 0.0))));
    }
  }
  for (std::size_t i = 0; i < truth.size(); ++i) model_.parameters[i].truth = settled[i];
}

Dataset Truth::draw(const Team& team, std::uint64_t seed, bool poisson) const {
  Dataset data{model_};
  double so_far = 0;
  for (Index i = 0; i < std::ssize(sources_); ++i) {
    Sample& sample = data.samples.emplace_back();
    if (const auto* const expected = std::get_if<Histogram>(&sources_[i])) {
      const Values counts = draw_counts(expected->counts, {seed, i});
      sample.census = Census::of_count(std::accumulate(counts.begin(), counts.end(), 0.0));
      sample.histogram = Histogram{expected->edges, counts};
      continue;
    }
    const double before = std::round(std::exchange(so_far, so_far + mean_events_[i]));
    sample.census =
        Census::of_count(poisson ? draw_counts({mean_events_[i]}, {seed, i})[0] : std::round(so_far) - before);
    sample.own =
        Events(team.deal().share(sample.census.events), static_cast<int>(model_.samples[i].observables.size()), false);
    team.on_threads(
        [&](auto space) { std::get<Generator>(sources_[i]).draw(space, {seed, i}, team.deal(), sample.own); });
  }
  if (data.census().events == 0) throw AgreedError("no event was drawn with this seed");
  return data;
}

}  // namespace halocline::likelihood
