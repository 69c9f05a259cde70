#include <cmath>

#include <fmt/format.h>

#include "run.hpp"

namespace halocline::drivers::mlfit {
namespace {

report::Figure projection_figure(const std::string& observable, const JsonValue& projection) {
  const report::Numbers counts = projection.at("data").numbers();
  const std::size_t bins = counts.size();
  const report::Numbers edges = projection.at("edges").numbers(bins + 1);
  const auto by_bin = [&](const std::string& name, const char* mark, const std::string& colour, const JsonValue& json) {
    report::Series series{.name = name, .mark = mark, .colour = colour, .y = json.numbers(bins)};
    for (std::size_t bin = 0; bin < bins; ++bin) series.x.push_back((edges[bin] + edges[bin + 1]) / 2);
    return series;
  };
  report::Panel top{{"events a bin", "", false, true}};
  const JsonValue species = projection.at("species");
  for (const std::string& name : species.keys())
    top.series.push_back(by_bin(name, "dashes", report::series_colour(top.series.size() + 1), species.at(name)));
  top.series.push_back(by_bin("fit", "line", report::series_colour(0), projection.at("model")));
  report::Series& data = top.series.emplace_back(by_bin("data", "dots", report::ink, projection.at("data")));
  for (std::size_t bin = 0; const double error : projection.at("data_errors").numbers(bins)) {
    data.add_range(counts[bin] - error, counts[bin] + error);
    ++bin;
  }
  return {
      observable, fmt::format("Chi-square is {:.1f} for {} bins.", projection.number_or_nan("chi2"), bins),
      report::Plot{{observable + " (in the data's units)"},
                   {top, {{"pull (sigma)"}, {by_bin("", "bars", report::series_colour(0), projection.at("pulls"))}}}}};
}

std::string digits(double value, int count) { return std::isnan(value) ? "" : fmt::format("{:.{}g}", value, count); }

void draw_fit(const JsonValue& result, report::Section& section) {
  const JsonValue projections = result.at("projections");
  double chi2 = 0;
  std::size_t bins = 0;
  for (const std::string& name : projections.keys()) {
    section.figures.push_back(projection_figure(name, projections.at(name)));
    chi2 += projections.at(name).number_or_nan("chi2");
    bins += projections.at(name).at("data").numbers().size();
  }
  report::Table table{{"parameter", "value", "error", "truth", "pull"}, "lrrrr"};
  for (const std::string& name : result.at("parameters").keys()) {
    const JsonValue one = result.at("parameters").at(name);
    if (one.find("fixed")) continue;
    table.rows.push_back({name, digits(one.number_or_nan("value"), 6), digits(one.number_or_nan("error"), 3),
                          digits(one.number_or_nan("truth"), 6), digits(one.number_or_nan("pull"), 2)});
  }
  section.findings.push_back(
      fmt::format("The fit of {} to {:.0f} events is {}; its projections have a chi-square of {:.0f} for {} bins.",
                  counted(table.rows.size(), "parameter"), result.at("events").number(),
                  result.at("valid").flag() ? "valid" : "not valid", chi2, bins));
  if (const auto count = static_cast<double>(bins); chi2 > count + 5 * std::sqrt(2 * count))
    section.findings.back() += " That is far too high: the model does not describe the data.";
  section.figures.push_back({"Free parameters", "", table});
}

}  // namespace

void draw_figures(const JsonValue& result, report::Section& section) {
  if (result.find("projections")) {
    section.title = "Likelihood fit";
    draw_fit(result, section);
  }
  if (result.find("toys")) {
    section.title = result.find("projections") ? "Likelihood fit and toy study" : "Toy study";
    draw_toys(result.at("toys"), section);
  }
}

}  // namespace halocline::drivers::mlfit
