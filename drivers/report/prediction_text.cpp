#include "report/prediction_text.hpp"

#include <fmt/format.h>

namespace halocline::drivers {

std::optional<double> homogeneous_seconds(const Schedule& schedule, const Placement& placement, const Machine& machine,
                                          PredictionOptions options) {
  if (!machine.links.contains(Mechanism::network)) return std::nullopt;
  options.homogeneous = true;
  return simulate(schedule, placement, machine, options).seconds;
}

std::string format_range(const Prediction& prediction) {
  if (format_seconds(prediction.low_seconds) == format_seconds(prediction.high_seconds)) return "";
  return fmt::format("{} to {}", format_seconds(prediction.low_seconds), format_seconds(prediction.high_seconds));
}

Json split_json(const Prediction& prediction) {
  Json split{{"compute", prediction.split.compute}};
  for (const Mechanism mechanism : all_mechanisms) {
    const double seconds = prediction.split.transfer[mechanism];
    if (seconds > 0 || prediction.traffic[mechanism].messages > 0) split[std::string(name_of(mechanism))] = seconds;
  }
  split["waiting"] = prediction.split.waiting;
  return split;
}

double communication_share(const Prediction& prediction) {
  return prediction.seconds > 0 ? std::max(1 - prediction.split.compute / prediction.seconds, 0.0) : 0;
}

}  // namespace halocline::drivers
