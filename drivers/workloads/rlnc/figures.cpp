#include <cmath>

#include <fmt/format.h>

#include "run.hpp"

namespace halocline::drivers::rlnc {

void draw_figures(const JsonValue& result, report::Section& section) {
  const JsonValue curve = result.at("curve");
  const report::Numbers epochs = curve.at("epoch").numbers();
  report::Panel panel{{"MSE (the target's units, squared)", "", true}};
  for (std::size_t index = 0; const char* rows : {"test", "train"}) {
    for (const auto& [key, who, mark] : {std::tuple("mse", "ensemble", "line"), {"member_mse", "a member", "dashes"}}) {
      panel.series.push_back({fmt::format("{}, {}", who, rows), mark, report::series_colour(index), 0, epochs,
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
      {"Learning curves", "A member's error is the mean over all of them.", report::Plot{{"epoch", "count"}, {panel}}});
}

}  // namespace halocline::drivers::rlnc
