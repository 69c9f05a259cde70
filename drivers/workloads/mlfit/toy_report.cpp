// A toy study as JSON, as text and as figures.

#include <cmath>
#include <numbers>
#include <numeric>

#include <fmt/ranges.h>

#include "run.hpp"

namespace halocline::drivers::mlfit {
namespace {

Json finite_or_null(double number) { return std::isfinite(number) ? Json(number) : Json(); }

Json parameter_json(const std::vector<likelihood::Toy>& toys, std::size_t index, double truth) {
  const likelihood::ToySummary summary = summarise(toys, index, truth);
  Json json{
      {"truth", truth}, {"spread", finite_or_null(summary.spread)}, {"mean_error", finite_or_null(summary.mean_error)}};
  for (const auto& [name, figure] : {std::pair<std::string, likelihood::Measured>("bias", summary.bias),
                                     {"pull_mean", summary.pull_mean},
                                     {"pull_width", summary.pull_width},
                                     {"coverage", summary.coverage}})
    json.update({{name, finite_or_null(figure.value)}, {name + "_error", finite_or_null(figure.error)}});
  json["at_limit"] = summary.at_limit;
  for (const likelihood::Toy& toy : toys) {
    const likelihood::ToyEstimate estimate = toy.estimates.empty() ? likelihood::ToyEstimate{} : toy.estimates[index];
    json["values"].push_back(finite_or_null(estimate.value));
    json["errors"].push_back(finite_or_null(estimate.error));
  }
  return json;
}

const report::Texts toy_columns{"parameter",  "truth",     "bias",       "spread",
                                "mean error", "pull mean", "pull width", "coverage, %"};

/// number(key) gives one of a parameter's figures, or NaN.
template <class Number>
report::Texts toy_row(const std::string& name, const Number& number) {
  const Json spread = finite_or_null(number("spread"));
  const auto plain = [&](const char* key, bool sign = false) {
    return to_error(finite_or_null(number(key)), spread, sign);
  };
  return {name,
          plain("truth"),
          plain("bias", true) + " +- " + plain("bias_error"),
          plain("spread"),
          plain("mean_error"),
          fmt::format("{:+.3f} +- {:.3f}", number("pull_mean"), number("pull_mean_error")),
          fmt::format("{:.3f} +- {:.3f}", number("pull_width"), number("pull_width_error")),
          fmt::format("{:.1f} +- {:.1f}", 100 * number("coverage"), 100 * number("coverage_error"))};
}

constexpr std::string_view toy_legend =
    "A pull is (value - truth) / error. Sound errors give a mean of 0, a width of 1 and a coverage of 68.3 %.";

report::Figure pull_figure(const std::string& name, const JsonValue& parameter) {
  constexpr int bins = 25;
  constexpr double reach = 5;
  constexpr double width = 2 * reach / bins;
  const report::Numbers values = parameter.at("values").numbers();
  const report::Numbers errors = parameter.at("errors").numbers(values.size());
  const double truth = parameter.at("truth").number();
  report::Numbers counts(bins);
  double total = 0;
  for (std::size_t toy = 0; toy < values.size(); ++toy) {
    const double pull = (values[toy] - truth) / errors[toy];
    if (std::isnan(pull)) continue;
    ++counts[static_cast<std::size_t>(std::clamp((pull + reach) / width, 0.0, bins - 1.0))];
    ++total;
  }
  report::Series found{.name = "toys", .mark = "dots", .colour = report::ink};
  report::Series normal{.name = "standard normal", .mark = "line", .colour = report::series_colour(0)};
  const auto below = [](double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; };
  for (int bin = 0; bin < bins; ++bin) {
    const double centre = (bin + 0.5) * width - reach;
    found.add(centre, counts[bin]);
    found.add_range(counts[bin] - std::sqrt(counts[bin]), counts[bin] + std::sqrt(counts[bin]));
    normal.add(centre, total * (below(centre + width / 2) - below(centre - width / 2)));
  }
  return {"Pulls of " + name,
          fmt::format("The mean is {:+.2f} and the width {:.2f}. The outer bins hold any pulls beyond them.",
                      parameter.number_or_nan("pull_mean"), parameter.number_or_nan("pull_width")),
          report::Plot{{"pull (sigma)"}, {{{"toys a bin", "", false, true}, {normal, found}}}}};
}

/// Beyond chance, and by enough to matter.
bool has_odd_pulls(const JsonValue& parameter) {
  const auto departs = [&](const std::string& key, double from) {
    return std::abs(parameter.number_or_nan(key) - from) > std::max(0.1, 3 * parameter.number_or_nan(key + "_error"));
  };
  return departs("pull_mean", 0) || departs("pull_width", 1);
}

}  // namespace

Json toys_json(const likelihood::Truth& truth, const std::vector<likelihood::Toy>& toys) {
  Json json{{"count", toys.size()},
            {"valid", std::ranges::count(toys, "", &likelihood::Toy::failure)},
            {"mean_events", std::reduce(truth.mean_events().begin(), truth.mean_events().end())},
            {"parameters", Json::object()},
            {"failures", Json::object()}};
  for (std::size_t index = 0; const Parameter& parameter : truth.model().free_parameters())
    json["parameters"][parameter.name] = parameter_json(toys, index++, parameter.truth.value_or(parameter.start));
  constexpr std::size_t most_causes = 20;
  for (std::size_t toy = 0; toy < toys.size() && json["failures"].size() < most_causes; ++toy) {
    if (!toys[toy].failure.empty()) json["failures"][std::to_string(toy)] = toys[toy].failure;
  }
  return json;
}

std::string toys_text(const Json& toys) {
  const std::string counts = fmt::format("\n{} toys of about {:.0f} events; {} have a valid fit\n",
                                         toys["count"].dump(), toys["mean_events"].get<double>(), toys["valid"].dump());
  if (toys["valid"] < 2) return counts;
  TextTable table("lrrrrrrrl");
  report::Texts head = toy_columns;
  head.emplace_back();
  table.add(head);
  for (const auto& item : toys["parameters"].items()) {
    const Json& one = item.value();
    report::Texts row =
        toy_row(item.key(), [&](const char* key) { return one[key].is_null() ? NAN : one[key].get<double>(); });
    row.push_back(one["at_limit"] > 0 ? one["at_limit"].dump() + " AT LIMIT" : "");
    table.add(row);
  }
  return fmt::format("{}{}{}\n", counts, table.str(), toy_legend);
}

void draw_toys(const JsonValue& toys, report::Section& section) {
  const JsonValue parameters = toys.at("parameters");
  const double count = toys.at("count").number();
  const double valid = toys.at("valid").number();
  if (valid < count)
    section.cautions.push_back(
        fmt::format("{:.0f} of {:.0f} toys have no valid fit, and are left out.", count - valid, count));
  if (valid < 2) {
    section.findings.emplace_back("Too few toys have a valid fit.");
    return;
  }

  report::Table table{toy_columns, "lrrrrrrr"};
  report::Texts odd;
  for (const std::string& name : parameters.keys()) {
    const JsonValue one = parameters.at(name);
    if (has_odd_pulls(one)) {
      table.marked.push_back(table.rows.size());
      odd.push_back(name);
    }
    table.rows.push_back(toy_row(name, [&](const char* key) { return one.number_or_nan(key); }));
  }
  section.findings.push_back(
      odd.empty()
          ? fmt::format("In {:.0f} toys, no parameter's pulls depart clearly from a mean of 0 and a width of 1.", valid)
          : fmt::format("In {:.0f} toys, the pulls of {} depart from a mean of 0 or a width of 1.", valid,
                        joined(odd, ", ")));
  section.figures.push_back({"Bias, pulls and coverage", std::string(toy_legend), table});
  for (const std::string& name : parameters.keys()) section.figures.push_back(pull_figure(name, parameters.at(name)));
}

}  // namespace halocline::drivers::mlfit
