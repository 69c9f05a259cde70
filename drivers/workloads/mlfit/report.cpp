#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include <halocline/solvers/likelihood/objective.hpp>

#include "run.hpp"

namespace halocline::drivers::mlfit {
namespace {

using likelihood::pair_index;

Json estimate_json(const Parameter& parameter, const likelihood::Estimate& estimate) {
  Json json{{"value", estimate.value}, {"error", or_null(estimate.error)}};
  if (estimate.minos) json["minos"] = Json::array({or_null(estimate.minos->down), or_null(estimate.minos->up)});
  if (estimate.at_limit) json["at_limit"] = true;
  if (parameter.truth) json["truth"] = *parameter.truth;
  if (parameter.truth && estimate.error) json["pull"] = (estimate.value - *parameter.truth) / *estimate.error;
  return json;
}

Json correlation_json(const std::vector<std::string>& names, const likelihood::Symmetric& covariance) {
  Json matrix = Json::array();
  for (int i = 0; i < std::ssize(names); ++i) {
    matrix.emplace_back();
    for (int j = 0; j < std::ssize(names); ++j) {
      const double scale = std::sqrt(covariance[pair_index(i, i)]) * std::sqrt(covariance[pair_index(j, j)]);
      matrix.back().push_back(i == j ? 1 : covariance[pair_index(std::max(i, j), std::min(i, j))] / scale);
    }
  }
  return {{"parameters", names}, {"matrix", matrix}};
}

std::string parameters_text(const Json& parameters) {
  const auto any = [&](const char* key) {
    return std::any_of(parameters.begin(), parameters.end(), [&](const Json& one) { return one.contains(key); });
  };
  const bool minos = any("minos");
  const bool truth = any("truth");
  const auto only_given = [&](std::vector<std::string> row) {
    if (!truth) row.erase(row.begin() + 5, row.begin() + 7);
    if (!minos) row.erase(row.begin() + 4);
    return row;
  };
  TextTable table(std::string("rlrr") + (minos ? "r" : "") + (truth ? "rr" : "") + "l");
  table.add(only_given({"", "parameter", "value", "error", "MINOS", "truth", "pull", ""}));
  int number = 0;
  for (const auto& item : parameters.items()) {
    const Json& one = item.value();
    const Json& error = one["error"];
    const bool fixed = one.contains("fixed");
    table.add(only_given({fixed ? "" : std::to_string(++number), item.key(), to_error(one["value"], error),
                          fixed ? "" : to_error(error, error),
                          one.contains("minos")
                              ? to_error(one["minos"][0], error, true) + ' ' + to_error(one["minos"][1], error, true)
                              : "",
                          one.contains("truth") ? to_error(one["truth"], error) : "",
                          one.contains("pull") ? fmt::format("{:+.2f}", one["pull"].get<double>()) : "",
                          fixed                      ? "fixed"
                          : one.contains("at_limit") ? "AT LIMIT"
                                                     : ""}));
  }
  return '\n' + table.str();
}

std::string correlation_text(const Json& matrix) {
  if (matrix.size() < 2) return "";
  TextTable table(std::string(matrix.size(), 'r'));
  std::vector<std::string> numbers{""};
  for (std::size_t j = 1; j < matrix.size(); ++j) numbers.push_back(std::to_string(j));
  table.add(numbers);
  for (std::size_t i = 1; i < matrix.size(); ++i) {
    std::vector<std::string> row{std::to_string(i + 1)};
    for (std::size_t j = 0; j < i; ++j) row.push_back(std::to_string(std::lround(100 * matrix[i][j].get<double>())));
    row.resize(matrix.size());
    table.add(row);
  }
  return "\ncorrelations, %\n" + table.str();
}

/// A column for each rank; or with many, for the fastest, the mean and the slowest.
std::string timing_text(const Json& timing) {
  constexpr std::size_t most_columns = 8;
  const std::size_t ranks = timing["mpi_seconds"].size();
  std::vector<std::string> head{"phase"};
  for (std::size_t rank = 0; rank < ranks; ++rank) head.push_back(fmt::format("rank {}", rank));
  if (ranks > most_columns) head = {"phase", "least", "mean", "most", "on rank"};
  TextTable table('l' + std::string(head.size() - 1, 'r'));
  table.add(head);
  const auto add = [&](const std::string& name, std::vector<double> seconds) {
    const auto slowest = std::ranges::max_element(seconds) - seconds.begin();
    if (ranks > most_columns) {
      const double mean = std::reduce(seconds.begin(), seconds.end()) / static_cast<double>(ranks);
      seconds = {std::ranges::min(seconds), mean, seconds[slowest]};
    }
    std::vector<std::string> row{name};
    std::ranges::transform(seconds, std::back_inserter(row), format_seconds);
    if (ranks > most_columns) row.push_back(std::to_string(slowest));
    table.add(row);
  };
  for (const auto& phase : timing["phases"].items()) add(phase.key(), phase.value());
  if (timing["mpi_share"] > 0)
    add(fmt::format("of it in MPI ({:.1f} %)", 100 * timing["mpi_share"].get<double>()), timing["mpi_seconds"]);
  return '\n' + table.str();
}

Json totals_json(const likelihood::Census& census, bool weighted) {
  Json json{{"events", census.events}, {"dropped", census.dropped}};
  if (weighted)
    json.update({{"sum_of_weights", census.weights}, {"effective_events", census.weights / census.typical_weight()}});
  return json;
}

Json sample_json(const likelihood::Sample& sample) {
  Json json = totals_json(sample.census, sample.own.weighted);
  if (sample.histogram) json["bins"] = sample.histogram->size();
  return json;
}

Json projection_json(const likelihood::Projection& one) {
  Json species;
  for (const auto& [name, part] : one.species) species[name] = part;
  return {{"edges", one.edges}, {"data", one.data},   {"data_errors", one.data_errors},
          {"model", one.model}, {"species", species}, {"pulls", one.pulls},
          {"chi2", one.chi2}};
}

}  // namespace

std::string to_error(const Json& value, const Json& error, bool sign) {
  if (!value.is_number()) return "?";
  const auto number = value.get<double>();
  const double size = error.is_number() ? error.get<double>() : 0;
  if (!(size > 1e-9 && size < 1e12)) return fmt::format(fmt::runtime(sign ? "{:+.6g}" : "{:.6g}"), number);
  const int digits = std::max(2 - static_cast<int>(std::floor(std::log10(size))), 0);
  return fmt::format(fmt::runtime(sign ? "{:+.{}f}" : "{:.{}f}"), number, digits);
}

Json census_json(const Dataset& data) {
  if (data.model.samples[0].name.empty()) return sample_json(data.samples[0]);
  Json json = totals_json(data.census(), data.weighted());
  for (std::size_t i = 0; i < data.samples.size(); ++i)
    json["samples"][data.model.samples[i].name] = sample_json(data.samples[i]);
  return json;
}

Json fit_json(const NamedModel& model, const likelihood::Fit& fit) {
  Json parameters = Json::object();
  std::vector<std::string> free;
  for (const Parameter& parameter : model.parameters) {
    if (parameter.free()) {
      parameters[parameter.name] = estimate_json(parameter, fit.estimates[free.size()]);
      free.push_back(parameter.name);
    } else {
      parameters[parameter.name] = {{"value", parameter.start}, {"error", 0.0}, {"fixed", true}};
    }
  }
  Json json{{"nll", fit.nll}, {"edm", or_null(fit.edm)}, {"parameters", parameters}};
  if (fit.failure.empty()) {
    json["correlation"] = correlation_json(free, fit.covariance);
  } else {
    json["failure"] = fit.failure;
  }
  json["warnings"] = fit.warnings;
  for (const likelihood::Projection& one : fit.projections) json["projections"][one.name] = projection_json(one);
  return json;
}

Json timing_json(const std::vector<TimerSummary>& timers, double job_seconds) {
  Json timing{{"phases", Json::object()},
              {"mpi_seconds", std::vector(timers[0].seconds_by_rank.size(), 0.0)},
              {"mpi_share", 0.0}};
  for (const TimerSummary& timer : timers) {
    if (timer.name == likelihood::mpi_timer) {
      timing.update({{"mpi_seconds", timer.seconds_by_rank}, {"mpi_share", timer.mean_seconds / job_seconds}});
    } else {
      timing["phases"][timer.name] = timer.seconds_by_rank;
    }
  }
  return timing;
}

std::string result_text(const Json& result, const Json& timing) {
  Json scalars;
  for (const auto& item : result.items()) {
    const Json& value = item.value();
    if (item.key().starts_with("nll")) {
      scalars[item.key()] = fmt::format("{:.4f}", value.get<double>());
    } else if ((value.is_number() || value.is_boolean()) && value != 0) {
      scalars[item.key()] = value;
    }
  }
  const Json samples = result.value("samples", Json::object());
  for (const auto& item : samples.items()) scalars["events of " + item.key()] = item.value()["events"];
  const Json projections = result.value("projections", Json::object());
  for (const auto& item : projections.items()) {
    scalars["chi2 of " + item.key()] =
        fmt::format("{:.1f} in {} bins", item.value()["chi2"].get<double>(), item.value()["pulls"].size());
  }
  TextTable table("ll");
  add_members(scalars, table);
  return '\n' + table.str() + (result.contains("parameters") ? parameters_text(result["parameters"]) : "") +
         (result.contains("correlation") ? correlation_text(result["correlation"]["matrix"]) : "") +
         (result.contains("toys") ? toys_text(result["toys"]) : "") + timing_text(timing);
}

}  // namespace halocline::drivers::mlfit
