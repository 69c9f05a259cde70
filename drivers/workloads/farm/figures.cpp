#include <fmt/format.h>

#include "farm.hpp"

namespace halocline::drivers::farm {

void draw_figures(const JsonValue& result, report::Section& section) {
  const JsonValue level = result.at("levels").items().back();
  report::Series networks{"networks", "dots", report::series_colour(0)};
  report::Series polynomials{"polynomials", "rings", report::series_colour(1), 1};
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
       report::Plot{{"true drift (the sensors' units)"}, {{{"predicted less true drift"}, {polynomials, networks}}}}});
}

}  // namespace halocline::drivers::farm
