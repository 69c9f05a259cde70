#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/kernels/likelihood/sampling.hpp>
#include <halocline/solvers/likelihood/sample.hpp>

namespace halocline::likelihood {
namespace {

/// The values from which events are drawn, which become the model's truth. Throws InputError if they cannot be.
Values settle_truth(NamedModel& model, double events, std::vector<std::string>& warnings) {
  Values truth;
  std::vector<std::string> lacking;
  for (const Parameter& parameter : model.parameters) {
    truth.push_back(parameter.truth.value_or(parameter.start));
    if (parameter.free() && !parameter.truth) lacking.push_back(parameter.name);
  }
  constexpr std::string_view when = "at the truth values";
  if (const auto flaw = find_undefined(model.indexed, truth)) throw InputError(model.describe(*flaw, when));
  if (const auto flaws = find_negative(model.indexed, truth); !flaws.empty())
    throw InputError(model.describe(flaws[0], when));

  double total = 0;
  for (std::size_t i = 0; i < model.species.size(); ++i) {
    const double yield = model.indexed.species[i].yield.at(truth);
    total += yield;
    if (yield < 0 || (total == 0 && i + 1 == model.species.size())) {
      throw InputError(
          model.describe_yield(i, fmt::format("has a yield of {}, from which no events can be drawn", yield), when));
    }
  }
  if (!lacking.empty())
    warnings.push_back(
        fmt::format("{}: generating from the start of {}, for lack of a truth", model.path, fmt::join(lacking, ", ")));

  for (std::size_t i = 0; i < truth.size(); ++i) model.parameters[i].truth = truth[i];
  for (std::size_t i = 0; i < model.species.size(); ++i) {
    const Operand& yield = model.indexed.species[i].yield;
    const double scaled = yield.at(truth) * (events / total);
    Parameter* const parameter = yield.varies() ? &model.parameters[yield.parameter] : nullptr;
    if (parameter != nullptr) parameter->truth = scaled;
    if ((parameter == nullptr || parameter->fixed || parameter->constraint) && std::abs(scaled - yield.at(truth)) > 1) {
      warnings.push_back(model.describe_yield(
          i, fmt::format(
                 "gets {:.0f} events, but its yield is held near {}; generate {:.0f} events, the sum of the yields",
                 scaled, yield.at(truth), total)));
    }
  }
  return truth;
}

}  // namespace

Sample generate_sample(const AnySpace& any_space, const Communicator& world, const NamedModel& model, Index events,
                       Index seed, bool poisson) {
  const auto mean = static_cast<double>(events);
  if (poisson) events = draw_count(mean, seed);
  if (events <= 0) throw AgreedError(fmt::format("no event was drawn with seed {}", seed));
  const Deal deal = deal_of(world);
  const auto count = static_cast<double>(events);
  Sample sample{Events(deal.share(events), static_cast<int>(model.observables.size()), false),
                {.events = events, .weights = count, .squared_weights = count},
                model.scaled_to(mean)};
  const Values truth = settle_truth(sample.model, mean, sample.warnings);
  with_space(any_space, [&](auto space) { generate(space, model.indexed, truth, seed, deal, sample.own); });
  return sample;
}

}  // namespace halocline::likelihood
