// What the workloads' results have to show.

#include <cmath>
#include <cstdint>

#include <fmt/format.h>

#include "report/sections.hpp"
#include "report/text.hpp"

namespace halocline::drivers::report {
namespace {

Figure projection_figure(const std::string& observable, const JsonValue& projection) {
  const Numbers counts = projection.at("data").numbers();
  const std::size_t bins = counts.size();
  const Numbers edges = projection.at("edges").numbers(bins + 1);
  const auto by_bin = [&](const std::string& name, const char* mark, const std::string& colour, const JsonValue& json) {
    Series series{.name = name, .mark = mark, .colour = colour, .y = json.numbers(bins)};
    for (std::size_t bin = 0; bin < bins; ++bin) series.x.push_back((edges[bin] + edges[bin + 1]) / 2);
    return series;
  };
  Panel top{{"events a bin", "", false, true}};
  const JsonValue species = projection.at("species");
  for (const std::string& name : species.keys())
    top.series.push_back(by_bin(name, "dashes", series_colour(top.series.size() + 1), species.at(name)));
  top.series.push_back(by_bin("fit", "line", series_colour(0), projection.at("model")));
  Series& data = top.series.emplace_back(by_bin("data", "dots", ink, projection.at("data")));
  for (std::size_t bin = 0; const double error : projection.at("data_errors").numbers(bins)) {
    data.add_range(counts[bin] - error, counts[bin] + error);
    ++bin;
  }
  return {observable, fmt::format("Chi-square is {:.1f} for {} bins.", projection.number_or_nan("chi2"), bins),
          Plot{{observable + " (in the data's units)"},
               {top, {{"pull (sigma)"}, {by_bin("", "bars", series_colour(0), projection.at("pulls"))}}}}};
}

std::string digits(double value, int count) { return std::isnan(value) ? "" : fmt::format("{:.{}g}", value, count); }

void show_fit(const JsonValue& result, Section& section) {
  const JsonValue projections = result.at("projections");
  double chi2 = 0;
  std::size_t bins = 0;
  for (const std::string& name : projections.keys()) {
    section.figures.push_back(projection_figure(name, projections.at(name)));
    chi2 += projections.at(name).number_or_nan("chi2");
    bins += projections.at(name).at("data").numbers().size();
  }
  Table table{{"parameter", "value", "error", "truth", "pull"}, "lrrrr"};
  for (const std::string& name : result.at("parameters").keys()) {
    const JsonValue one = result.at("parameters").at(name);
    if (one.find("fixed")) continue;
    table.rows.push_back({name, digits(one.number_or_nan("value"), 6), digits(one.number_or_nan("error"), 3),
                          digits(one.number_or_nan("truth"), 6), digits(one.number_or_nan("pull"), 2)});
  }
  section.title = "Likelihood fit";
  section.findings.push_back(
      fmt::format("The fit of {} to {:.0f} events is {}; its projections have a chi-square of {:.0f} for {} bins.",
                  counted(table.rows.size(), "parameter"), result.at("events").number(),
                  result.at("valid").flag() ? "valid" : "not valid", chi2, bins));
  section.figures.push_back({"Free parameters", "", table});
}

void show_learning(const JsonValue& result, Section& section) {
  const JsonValue curve = result.at("curve");
  const Numbers epochs = curve.at("epoch").numbers();
  Panel panel{{"MSE (the target's units, squared)", "", true}};
  for (std::size_t index = 0; const char* rows : {"test", "train"}) {
    for (const auto& [key, who, mark] : {std::tuple("mse", "ensemble", "line"), {"member_mse", "a member", "dashes"}}) {
      panel.series.push_back({fmt::format("{}, {}", who, rows), mark, series_colour(index), 0, epochs,
                              curve.at(fmt::format("{}_{}", rows, key)).numbers(epochs.size())});
    }
    ++index;
  }
  const std::string rows = std::isnan(result.number_or_nan("test_mse")) ? "train" : "test";
  const double error = result.number_or_nan(rows + "_mse");
  section.title = "Neural ensemble";
  section.findings.push_back(
      std::isnan(error)
          ? "The ensemble's training diverged."
          : fmt::format(
                "The ensemble's {} error is {:.3g}, against {:.3g} for a single member and {:.3g} for a constant.",
                rows, error, result.number_or_nan(rows + "_member_mse"), result.number_or_nan(rows + "_baseline_mse")));
  section.figures.push_back(
      {"Learning curves", "A member's error is the mean over all of them.", Plot{{"epoch", "count"}, {panel}}});
}

void show_balancing(const JsonValue& result, Section& section) {
  constexpr std::size_t most_rows = 256;
  constexpr std::size_t most_columns = 200;
  const std::vector<JsonValue> rounds = result.at("rounds").items();
  const std::size_t chunks = rounds[0].at("rank_of_chunk").items().size();
  const std::size_t down = (chunks + most_rows - 1) / most_rows;
  const std::size_t across = (rounds.size() + most_columns - 1) / most_columns;
  std::vector<Numbers> owners;
  Series line{"", "line", series_colour(0)};
  std::int64_t moves = 0;
  for (std::size_t round = 0; round < rounds.size(); ++round) {
    if (round % across == 0) owners.push_back(rounds[round].at("rank_of_chunk").numbers(chunks));
    moves += rounds[round].at("moves").whole(0, 1 << 30);
    line.add(static_cast<double>(round), rounds[round].at("seconds_per_iteration").number(),
             fmt::format("sigma {:.3f}", rounds[round].number_or_nan("sigma")));
  }
  Raster raster{.x = {"round", "count"},
                .y = {"chunk", "count"},
                .value = {"rank", "count"},
                .columns = owners.size(),
                .x_step = static_cast<double>(across),
                .y_step = static_cast<double>(down),
                .square_cells = false};
  for (std::size_t chunk = 0; chunk < chunks; chunk += down) {
    for (const Numbers& column : owners) raster.values.push_back(column[chunk]);
  }
  Series dots = line;
  dots.mark = "dots";
  section.title = "Load balancing";
  section.findings.push_back(fmt::format("Balancing made {} among {} chunks; an iteration went from {} to {}.",
                                         counted(moves, "move"), chunks, format_seconds(line.y.front()),
                                         format_seconds(line.y.back())));
  section.figures = {{"Who owns each chunk", "Bands of one colour are neighbours that stay together.", raster},
                     {"Time an iteration", "Without the moves.",
                      Plot{{"round", "count"}, {{{"time", "s", false, true}, {line, dots}}}}}};
}

void show_drift(const JsonValue& result, Section& section) {
  const JsonValue level = result.at("levels").items().back();
  Series networks{"networks", "dots", series_colour(0)};
  Series polynomials{"polynomials", "rings", series_colour(1), 1};
  for (const JsonValue& task : level.at("tasks").items()) {
    const double drift = task.at("drift").number();
    const std::string note =
        fmt::format("sensor {}, calibration {}", task.at("sensor").text(), task.at("calibration").number());
    networks.add(drift, task.number_or_nan("prediction") - drift, note);
    polynomials.add(drift, task.number_or_nan("polynomial") - drift, note);
  }
  section.title = "Task farm";
  section.findings.push_back(
      fmt::format("The farm's {} networks predict drift with an RMS error of {:.3g}, against {:.3g} for polynomials.",
                  networks.x.size(), level.number_or_nan("rms_error"), level.number_or_nan("polynomial_rms_error")));
  const auto reached = static_cast<std::size_t>(level.at("reached").non_negative());
  const std::string training =
      fmt::format("{} of {} networks reached an SSE of {:g}{}.", reached, networks.x.size(), level.at("sse").number(),
                  reached < networks.x.size() ? "; the others are shown as their training ended" : "");
  section.figures.push_back(
      {"Errors of the predicted drift", training,
       Plot{{"true drift (the sensors' units)"}, {{{"predicted less true drift"}, {polynomials, networks}}}}});
}

}  // namespace

std::optional<Section> result_section(std::string_view workload, const JsonValue& result, const std::string& source) {
  Section section{.topic = Section::Topic::result, .source = source};
  if (workload == "mlfit" && result.find("projections")) show_fit(result, section);
  if (workload == "rlnc") show_learning(result, section);
  if (workload == "balance") show_balancing(result, section);
  if (workload == "farm") show_drift(result, section);
  if (section.figures.empty()) return std::nullopt;
  if (const auto warnings = result.find("warnings")) section.cautions = warnings->texts();
  if (const auto failure = result.find("failure")) section.cautions.push_back(failure->text());
  return section;
}

}  // namespace halocline::drivers::report
