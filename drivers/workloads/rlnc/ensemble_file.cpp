#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/json_input.hpp>
#include <halocline/base/refusal.hpp>
#include <halocline/base/tables/text_file.hpp>
#include <halocline/kernels/perceptron/ensemble.hpp>

#include "files.hpp"

namespace halocline::drivers::rlnc {
namespace {

constexpr std::string_view format_name = "halocline-ensemble/1";

Json feature_json(const Feature& feature) {
  if (!feature.categories.empty()) return {{"name", feature.name}, {"categories", feature.categories}};
  Json json{{"name", feature.name}, {"mean", feature.mean}, {"spread", feature.spread}};
  if (feature.marks_gaps) json["marks_gaps"] = true;
  if (feature.date_order) json["dates"] = *feature.date_order;
  return json;
}

Json learner_json(const perceptron::Weights& weights, perceptron::Shape shape) {
  Json hidden;
  auto next = weights.begin();
  for (int unit = 0; unit < shape.hidden; ++unit, next += shape.inputs + 1)
    hidden.push_back(std::vector(next, next + shape.inputs + 1));
  return {{"hidden", hidden}, {"output", std::vector(next, weights.end())}};
}

Feature read_numeric(const JsonValue& value) {
  const JsonValue spread = value.at("spread");
  if (spread.non_negative() == 0) spread.fail("must be above 0");
  return {value.at("name").text(), value.at("mean").number(), spread.number()};
}

Feature read_feature(const JsonValue& value) {
  const std::optional<JsonValue> categories = value.find("categories");
  if (categories) {
    Feature feature{value.at("name").text()};
    for (const JsonValue& category : categories->items()) feature.categories.push_back(category.text());
    return feature;
  }
  Feature feature = read_numeric(value);
  if (const auto marks = value.find("marks_gaps")) feature.marks_gaps = marks->flag();
  if (const auto dates = value.find("dates")) feature.date_order = dates->text();
  return feature;
}

std::vector<JsonValue> exactly(int count, const JsonValue& list) {
  std::vector<JsonValue> items = list.items();
  if (std::ssize(items) != count) list.fail(fmt::format("must have {} items, not {}", count, items.size()));
  return items;
}

perceptron::Weights read_learner(const JsonValue& value, perceptron::Shape shape) {
  perceptron::Weights weights;
  const auto read_unit = [&](int count, const JsonValue& unit, double most) {
    double size = 0;
    for (const JsonValue& weight : exactly(count, unit)) size += std::abs(weights.emplace_back(weight.number()));
    if (!(size < most)) unit.fail(fmt::format("has weights whose sizes add up to more than {:g}", most));
  };
  for (const JsonValue& unit : exactly(shape.hidden, value.at("hidden"))) read_unit(shape.inputs + 1, unit, 1e20);
  read_unit(shape.hidden + 1, value.at("output"), perceptron::Tally::most_output);
  return weights;
}

}  // namespace

void check_storable(const Encoding& encoding, const std::string& path) {
  std::vector<Feature> all = encoding.features;
  all.push_back(encoding.target);
  for (const Feature& feature : all) {
    const std::string texts = fmt::format("{} {}", feature.name, fmt::join(feature.categories, " "));
    refuse_if(as_utf8(texts) != texts, "{}: column '{}' has text that is not UTF-8; save the table as UTF-8", path,
              feature.name);
  }
}

void write_ensemble(const std::string& path, const Ensemble& ensemble, const Json& training) {
  Json json{{"format", format_name},
            {"training", training},
            {"precision", name_of(ensemble.precision)},
            {"target", feature_json(ensemble.encoding.target)}};
  for (const Feature& feature : ensemble.encoding.features) json["columns"].push_back(feature_json(feature));
  for (const auto& weights : ensemble.learners) json["learners"].push_back(learner_json(weights, ensemble.shape));
  write_json(path, json);
}

Ensemble read_ensemble(const std::string& path) {
  const JsonFile file(read_text(path), path);
  const JsonValue root(file);
  if (const JsonValue format = root.at("format"); format.text() != format_name)
    format.fail(fmt::format(R"(must be "{}", as 'run rlnc --save' writes, not "{:.40}")", format_name, format.text()));

  const JsonValue precision = root.at("precision");
  if (precision.text() != "single" && precision.text() != "double") precision.fail(R"(must be "single" or "double")");
  Ensemble ensemble{
      .encoding = {.target = read_numeric(root.at("target"))},
      .precision = precision.text() == "single" ? ensemble::Precision::single : ensemble::Precision::twice};
  for (const JsonValue& column : root.at("columns").items()) {
    if (ensemble.encoding.features.emplace_back(read_feature(column)).name == ensemble.encoding.target.name)
      column.fail("has the target's name");
  }
  const std::vector<JsonValue> learners = root.at("learners").items();
  ensemble.shape = {ensemble.encoding.inputs(), static_cast<int>(learners[0].at("hidden").items().size())};
  for (const JsonValue& learner : learners) ensemble.learners.push_back(read_learner(learner, ensemble.shape));
  return ensemble;
}

}  // namespace halocline::drivers::rlnc
