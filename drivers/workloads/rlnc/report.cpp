#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <halocline/kernels/checksum.hpp>

#include "run.hpp"

namespace halocline::drivers::rlnc {
namespace {

Json finite_or_null(double value) { return std::isfinite(value) ? Json(value) : Json(); }

Json point_json(const ensemble::CurvePoint& point, double variance) {
  Json json;
  for (const auto& [rows, score] : {std::pair("train", std::optional(point.train)), std::pair("test", point.test)}) {
    const ensemble::Score known = score.value_or(ensemble::Score{NAN, NAN});
    json[fmt::format("{}_mse", rows)] = finite_or_null(known.error * variance);
    json[fmt::format("{}_member_mse", rows)] = finite_or_null(known.member_error() * variance);
    json[fmt::format("{}_ambiguity", rows)] = finite_or_null(known.ambiguity * variance);
  }
  return json;
}

/// The error of predicting the training rows' mean.
double baseline(const Examples& examples) {
  double squares = 0;
  for (const double target : examples.targets) squares += target * target;
  return squares / static_cast<double>(examples.targets.size());
}

std::vector<std::string> test_warnings(const ensemble::Training& training, const Dataset& dataset) {
  if (!training.failure.empty() || dataset.test.targets.empty()) return {};
  const auto test_error = [](const ensemble::CurvePoint& point) {
    return point.test.value_or(ensemble::Score{}).error;
  };
  const double last = test_error(training.curve.back());
  const ensemble::CurvePoint& best = *std::ranges::min_element(training.curve, {}, test_error);
  std::vector<std::string> warnings;
  if (last > 1.1 * test_error(best)) {
    warnings.push_back(
        fmt::format("the test error is {:.0f} % above that of epoch {}, so the ensemble may be fitting "
                    "noise; try a higher --decay, or auto",
                    100 * (last / test_error(best) - 1), best.epoch));
  }
  if (last > baseline(dataset.test))
    warnings.emplace_back("on the test rows the ensemble is worse than a constant; look for outliers in the target");
  return warnings;
}

}  // namespace

Json settings_of(const ensemble::Problem& problem) {
  return {{"train_rows", problem.train_rows},
          {"test_rows", problem.test_rows},
          {"inputs", problem.shape.inputs},
          {"learners", problem.learners},
          {"order", problem.order},
          {"eta", problem.eta},
          {"epochs", problem.epochs},
          {"decay", problem.decay ? Json(*problem.decay) : Json("auto")},
          {"hidden", problem.shape.hidden},
          {"batch", problem.batch},
          {"learning_rate", problem.learning_rate},
          {"precision", name_of(problem.precision)},
          {"seed", problem.seed}};
}

Json result_json(const ensemble::Training& training, const Dataset& dataset) {
  const double variance = std::pow(dataset.encoding.target.spread, 2);
  Json result{{"valid", training.failure.empty()}};
  if (!training.failure.empty()) result["failure"] = training.failure;
  result["decay"] = training.decay;
  result.update(dataset.gaps);
  result["warnings"] = test_warnings(training, dataset);
  result.update(point_json(training.curve.back(), variance));
  result["train_baseline_mse"] = finite_or_null(baseline(dataset.train) * variance);
  result["test_baseline_mse"] = finite_or_null(baseline(dataset.test) * variance);
  Json& curve = result["curve"];
  for (const ensemble::CurvePoint& point : training.curve) {
    curve["epoch"].push_back(point.epoch);
    const Json figures = point_json(point, variance);
    for (const auto& item : figures.items()) curve[item.key()].push_back(item.value());
  }
  return result;
}

std::string result_text(const Json& result) {
  TextTable table("lrr");
  table.add({"mean squared", "train", "test"});
  for (const auto& [label, key] : {std::pair("error of the ensemble", "mse"),
                                   {"error of a member", "member_mse"},
                                   {"ambiguity", "ambiguity"},
                                   {"error of a constant", "baseline_mse"}}) {
    const auto figure = [&, name = key](std::string_view rows) {
      const Json& value = result[fmt::format("{}_{}", rows, name)];
      return value.is_null() ? "-" : fmt::format("{:.5g}", value.get<double>());
    };
    table.add({label, figure("train"), figure("test")});
  }
  const double decay = result["decay"];
  return '\n' + table.str() + (decay > 0 ? fmt::format("with a weight decay of {}\n", decay) : "");
}

std::uint64_t checksum_of(const Communicator& world, const ensemble::Training& training) {
  std::uint64_t sum = 0;
  for (auto learner = static_cast<std::uint64_t>(training.first);
       const perceptron::Weights& weights : training.weights) {
    Checksum own{learner++};
    own.add(weights);
    sum += own.bits;
  }
  Checksum all{world.all_reduce(sum, Reduction::sum)};
  for (const auto& [epoch, train, test] : training.curve)
    all.add(std::array{train.error, train.ambiguity, test.value_or(ensemble::Score{}).error,
                       test.value_or(ensemble::Score{}).ambiguity});
  return all.bits;
}

}  // namespace halocline::drivers::rlnc
