#include "sample.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/bytes.hpp>
#include <halocline/kernels/likelihood/generator.hpp>

#include "formats/columns.hpp"
#include "formats/npy.hpp"
#include "weights.hpp"
#include "workloads/execution.hpp"

namespace halocline::drivers::mlfit {
namespace {

using likelihood::Events;

/// The rows of a file that lie within the model's ranges.
class EventReader {
 public:
  EventReader(const ModelFile& file, const Source& source)
      : file_(file), source_(source), outside_(file.observables.size()) {
    std::vector<std::string> names = file.observables;
    if (weighted()) names.push_back(source.weight_column);
    columns_ = is_npy(source.path) ? open_npy_columns(source.path, names)
                                   : open_table_columns(source.path, names, {source.decimal_mark, "--decimal"});
  }

  /// Some events, one after another; none only at the end.
  std::vector<double> next() {
    std::vector<double> kept;
    while (kept.empty()) {
      const Batch batch = columns_->next();
      if (batch.empty()) break;
      kept.reserve(batch.size() * batch[0].size());
      for (std::size_t row = 0; row < batch[0].size(); ++row) {
        if (!count(batch, row)) continue;
        for (const std::vector<double>& column : batch) kept.push_back(column[row]);
      }
    }
    return kept;
  }

  /// At the end. Throws InputError if nothing can be fitted.
  [[nodiscard]] Census census() const {
    const Census census{events_,
                        dropped_,
                        weights_.value(),
                        squared_weights_.value(),
                        least_weight_ == most_weight_,
                        negative_weights_.value(),
                        tail_.index()};
    if (events_ + dropped_ == 0) throw InputError(source_.path + ": there are no rows under the header");
    if (events_ == 0)
      throw InputError(fmt::format("{}: no event is left to fit: {}", source_.path, describe_dropped()));
    if (!(census.weights > 0) || !std::isnormal(census.typical_weight())) {
      throw InputError(fmt::format("{}: the weights in '{}' add up to {} and their squares to {}; both must be above 0",
                                   source_.path, source_.weight_column, census.weights, census.squared_weights));
    }
    return census;
  }

  [[nodiscard]] std::string describe_dropped() const {
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < outside_.size(); ++i) {
      const Range range = file_.model.ranges[i];
      if (outside_[i] > 0)
        parts.push_back(
            fmt::format("{} outside {} = [{}, {}]", outside_[i], file_.observables[i], range.low, range.high));
    }
    return fmt::format("{} of {} events are dropped ({})", dropped_, events_ + dropped_, fmt::join(parts, ", "));
  }

 private:
  [[nodiscard]] bool weighted() const { return !source_.weight_column.empty(); }

  /// Whether the row is kept.
  bool count(const Batch& batch, std::size_t row) {
    bool inside = true;
    for (std::size_t i = 0; i < outside_.size(); ++i) {
      if (file_.model.ranges[i].holds(batch[i][row])) continue;
      ++outside_[i];
      inside = false;
    }
    ++(inside ? events_ : dropped_);
    if (!inside) return false;
    const double weight = weighted() ? batch.back()[row] : 1;
    least_weight_ = std::min(least_weight_, weight);
    most_weight_ = std::max(most_weight_, weight);
    weights_ += weight;
    tail_.add(weight);
    if (weight < 0) negative_weights_ += weight;
    squared_weights_ += weight * weight;
    return true;
  }

  const ModelFile& file_;
  const Source& source_;
  std::unique_ptr<ColumnReader> columns_;
  std::vector<Index> outside_;  // by observable
  Index events_ = 0;
  Index dropped_ = 0;
  double least_weight_ = HUGE_VAL;
  double most_weight_ = -HUGE_VAL;
  ExactSum weights_;
  ExactSum squared_weights_;
  ExactSum negative_weights_;
  WeightTail tail_;
};

/// The values from which events are drawn, which become the file's truth. Throws InputError if they cannot be.
Values settle_truth(const Context& context, ModelFile& file, double events) {
  Values truth;
  std::vector<std::string> lacking;
  for (const Parameter& parameter : file.parameters) {
    truth.push_back(parameter.truth.value_or(parameter.start));
    if (parameter.free() && !parameter.truth) lacking.push_back(parameter.name);
  }
  constexpr std::string_view when = "at the truth values";
  if (const auto flaw = find_undefined(file.model, truth)) throw InputError(file.describe(*flaw, when));
  if (const auto flaws = find_negative(file.model, truth); !flaws.empty())
    throw InputError(file.describe(flaws[0], when));

  double total = 0;
  for (std::size_t i = 0; i < file.species.size(); ++i) {
    const double yield = file.model.species[i].yield.at(truth);
    total += yield;
    if (yield < 0 || (total == 0 && i + 1 == file.species.size())) {
      throw InputError(fmt::format("{}:{}: {}, species '{}' has a yield of {}, from which no events can be drawn",
                                   file.path, file.lines[i].back(), when, file.species[i], yield));
    }
  }
  if (!lacking.empty())
    context.warn(
        fmt::format("{}: generating from the start of {}, for lack of a truth", file.path, fmt::join(lacking, ", ")));

  for (std::size_t i = 0; i < truth.size(); ++i) file.parameters[i].truth = truth[i];
  for (std::size_t i = 0; i < file.species.size(); ++i) {
    const likelihood::Operand& yield = file.model.species[i].yield;
    const double scaled = yield.at(truth) * (events / total);
    Parameter* const parameter = yield.varies() ? &file.parameters[yield.parameter] : nullptr;
    if (parameter != nullptr) parameter->truth = scaled;
    if ((parameter == nullptr || parameter->fixed || parameter->constraint) && std::abs(scaled - yield.at(truth)) > 1) {
      context.warn(
          fmt::format("{}:{}: species '{}' gets {:.0f} events, but its yield is held near {}; give --events {:.0f}, "
                      "the sum of the yields",
                      file.path, file.lines[i].back(), file.species[i], scaled, yield.at(truth), total));
    }
  }
  return truth;
}

}  // namespace

Sample read_sample(const Context& context, const ModelFile& file, const Source& source) {
  const Communicator& world = *context.world;
  const auto observables = static_cast<int>(file.observables.size());
  const int stride = observables + (source.weight_column.empty() ? 0 : 1);

  std::optional<EventReader> reader;
  const auto next_batch = [&] {
    if (!reader) reader.emplace(file, source);
    return bytes_of(std::span<const double>(reader->next()));
  };
  const likelihood::Deal deal = deal_of(world);
  std::vector<double> own;
  for (Index event = 0;;) {
    const std::vector<double> batch = from_bytes<double>(world.on_root(next_batch));
    if (batch.empty()) break;
    for (auto row = batch.begin(); row != batch.end(); row += stride) {
      if (deal.owner(event++) == deal.rank) own.insert(own.end(), row, row + stride);
    }
  }
  const Census census = from_bytes<Census>(world.on_root([&] {
    const std::array<Census, 1> counted{reader->census()};
    if (counted[0].dropped > 0) context.warn(fmt::format("{}: {}", source.path, reader->describe_dropped()));
    return bytes_of(std::span<const Census>(counted));
  }))[0];

  const bool weighted = !census.equal_weights || census.weights != static_cast<double>(census.events);
  Sample sample{Events(std::ssize(own) / stride, observables, weighted), census, file.scaled_to(census.weights)};
  with_space(context.backend, [&](auto space) { copy_events(space, own, stride, sample.own); });
  for (Parameter& parameter : sample.file.parameters) parameter.truth.reset();
  return sample;
}

Census count_events(const ModelFile& file, const Source& source) {
  EventReader reader(file, source);
  while (!reader.next().empty()) {
  }
  return reader.census();
}

Sample generate_sample(const Context& context, const ModelFile& file, const Source& source) {
  const auto mean = static_cast<double>(source.events);
  const Index events = source.poisson ? likelihood::draw_count(mean, source.seed) : source.events;
  if (events == 0) throw AgreedError(fmt::format("--poisson drew no event with --seed {}", source.seed));
  const likelihood::Deal deal = deal_of(*context.world);
  const auto count = static_cast<double>(events);

  ModelFile scaled = file.scaled_to(mean);
  const Values truth = settle_truth(context, scaled, mean);
  Sample sample{Events(deal.share(events), static_cast<int>(file.observables.size()), false),
                {.events = events, .weights = count, .squared_weights = count},
                std::move(scaled)};
  with_space(context.backend, [&](auto space) { generate(space, file.model, truth, source.seed, deal, sample.own); });
  return sample;
}

}  // namespace halocline::drivers::mlfit
