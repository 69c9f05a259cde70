#include "sample_term.hpp"

#include <cfloat>

#include <fmt/format.h>

#include <halocline/base/bytes.hpp>

#include "bins.hpp"

namespace halocline::likelihood {
namespace {

/// Adds J^T `inner` J to `outer`, where J holds the gradients of the quantities. Most depend on one parameter.
void add_transformed(const std::vector<Taylor>& quantities, const Values& inner, Values& outer) {
  struct Entry {
    int quantity;
    int parameter;
    double slope;
  };
  if (inner.empty()) return;
  std::vector<Entry> jacobian;
  for (int a = 0; a < std::ssize(quantities); ++a) {
    for (int i = 0; i < std::ssize(quantities[a].gradient); ++i) {
      if (const double slope = quantities[a].gradient[i]; slope != 0) jacobian.push_back({a, i, slope});
    }
  }
  for (const auto& [a, i, left] : jacobian) {
    for (const auto& [b, j, right] : jacobian) {
      if (j <= i) outer[pair_index(i, j)] += left * inner[pair_index(std::max(a, b), std::min(a, b))] * right;
    }
  }
}

}  // namespace

SampleTerm::SampleTerm(const Team& team, const SampleModel& model, const Sample& sample, const Values& start)
    : team_(team),
      model_(model),
      sample_(sample),
      start_signs_(integral_signs(model.indexed, values_of(model.quantities, start))),
      likelihood_(team.on_threads([&](auto space) { return Likelihood(space, model.indexed, sample.own); })) {}

bool SampleTerm::allows(const Values& values) const {
  const Values quantities = values_of(model_.quantities, values);
  return !find_undefined(model_.indexed, quantities) && integral_signs(model_.indexed, quantities) == start_signs_;
}

Evaluation SampleTerm::evaluate(const Values& quantities, const Request& request) {
  const AddUp add_up = [&](std::span<ExactSum> sums) { team_.timed(mpi_timer, [&] { team_.add_up(sums); }); };
  const std::optional<Histogram>& bins = sample_.histogram;
  Evaluation evaluation = team_.on_threads([&](auto space) {
    return bins ? evaluate_bins(space, model_.indexed, *bins, team_.deal(), quantities, request, add_up)
                : likelihood_.evaluate(space, quantities, request, add_up);
  });
  if (const Index all = bins ? bins->size() : sample_.census.events; evaluation.events != all)
    throw AgreedError(fmt::format("an evaluation covered {} events of {}", evaluation.events, all));
  return evaluation;
}

void SampleTerm::add(const Values& values, const Request& request, ExactSum& nll, Evaluation& total) {
  const Evaluation own = evaluate(values_of(model_.quantities, values), request);
  (nll += own.nll.value) += own.nll_remainder;
  total.bad_events += own.bad_events;
  if (request.order == 0) return;

  std::vector<Taylor> quantities;
  for (const Expression& quantity : model_.quantities) {
    const double slope = own.nll.gradient[quantities.size()];
    total.nll += slope * quantities.emplace_back(quantity.at(values, request.order));
  }
  add_transformed(quantities, own.nll.hessian, total.nll.hessian);
  add_transformed(quantities, own.scores, total.scores);
}

Values SampleTerm::first_bad_event(const Values& quantities) const {
  Values event;
  if (const std::optional<Histogram>& bins = sample_.histogram) {
    const Values expected = expected_counts(model_.indexed, *bins, quantities);
    Index bin = 0;
    while (bin + 1 < bins->size() && expected[bin] >= (bins->counts[bin] > 0 ? DBL_MIN : 0)) ++bin;
    for (const Index index : bins->indices(bin))
      event.push_back((bins->edges[event.size()][index] + bins->edges[event.size()][index + 1]) / 2);
    return event;
  }
  const std::optional<Index> own = likelihood_.first_bad_event();
  const Index first = team_.least(own ? team_.deal().global(*own) : sample_.census.events);
  for (int column = 0; own && column < sample_.own.observables; ++column) event.push_back(sample_.own(*own, column));
  return from_bytes<double>(team_.broadcast(bytes_of<double>(event), team_.deal().owner(first)));
}

std::string SampleTerm::explain(const Values& values, std::string_view when) {
  const Model& model = model_.indexed;
  const Values quantities = values_of(model_.quantities, values);
  if (const auto flaw = find_undefined(model, quantities)) return model_.describe(*flaw, when);
  const Index bad_events = evaluate(quantities, {}).bad_events;
  if (bad_events == 0) return "";
  const Values event = first_bad_event(quantities);
  const char* const noun = sample_.histogram ? "bin" : "event";
  const std::string at = fmt::format("at the {0} {1}; the total is not positive at {2} {0}(s)", noun,
                                     describe_point(model_, event), bad_events);

  // A negative part is to blame before one that is only zero.
  std::pair<double, std::string> worst{HUGE_VAL, ""};
  const auto badness = [](double number) { return std::isfinite(number) ? number : -HUGE_VAL; };
  for (int species = 0; species < std::ssize(model.species); ++species) {
    const double yield = model.species[species].yield.at(quantities);
    if (badness(yield) <= 0 && badness(yield) < worst.first)
      worst = {badness(yield), model_.describe_yield(species, fmt::format("has a yield of {} {}", yield, at), when)};
    for (int i = 0; i < std::ssize(event); ++i) {
      const double density = Curve(model.species[species].densities[i], model.ranges[i], quantities).at(event[i]);
      const std::string state = density == 0 ? "zero" : density < 0 ? "negative" : fmt::format("{:.3g}", density);
      if (badness(density) < worst.first)
        worst = {badness(density), model_.describe({species, i, fmt::format("is {} {}", state, at)}, when)};
    }
  }
  return worst.second;
}

}  // namespace halocline::likelihood
