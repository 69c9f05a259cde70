#include <fmt/format.h>

#include "commands/commands.hpp"

namespace halocline::drivers {
namespace {

/// Compute, each mechanism in use, and waiting.
Json split_json(const Prediction& prediction) {
  Json split{{"compute", prediction.split.compute}};
  for (const Mechanism mechanism : all_mechanisms) {
    const double seconds = prediction.split.transfer[mechanism];
    if (seconds > 0 || prediction.traffic[mechanism].messages > 0) split[std::string(name_of(mechanism))] = seconds;
  }
  split["waiting"] = prediction.split.waiting;
  return split;
}

std::string split_text(const Json& split, double total) {
  TextTable table("lrr");
  table.add({"slowest rank", "time", "share"});
  for (const auto& part : split.items()) {
    const auto seconds = part.value().get<double>();
    table.add({part.key(), format_seconds(seconds), fmt::format("{:.1f} %", total > 0 ? 100 * seconds / total : 0)});
  }
  return '\n' + table.str();
}

class PredictCommand final : public Command {
 public:
  explicit PredictCommand(std::unique_ptr<Workload> workload) : workload_(std::move(workload)) {}

  void add_options(Options& options) override {
    workload_->add_options(options);
    options.text({.names = "--machine", .placeholder = "FILE", .help = "The machine file", .required = true},
                 machine_path_);
    options.value(
        {.names = "--layout", .placeholder = "NODESxRANKSxTHREADS", .help = "RANKS is ranks a node", .required = true},
        [this](const std::string& given) { layout_ = parse_layout(given); });
    options.non_negative(
        {"--work-seconds", "S", "The whole computation on one core, in place of measured compute costs"},
        options_.work_seconds);
    options.flag("--homogeneous", options_.homogeneous, "Price every link as network");
  }

  Report execute(const Context& context) override {
    workload_->load(context);
    const Machine machine = context.read_machine(machine_path_);
    const Placement placement = place(layout_, machine.sockets_per_node);
    const Plan plan = workload_->plan(machine, placement, options_);
    const Prediction prediction = simulate(plan.schedule, placement, machine, options_);

    Json job{{"workload", workload_->name()},
             {"nodes", layout_.nodes},
             {"ranks", layout_.ranks()},
             {"threads", layout_.threads}};
    job.update(plan.settings);
    const Json split = split_json(prediction);
    Json json{{"format", "halocline-prediction/1"}};
    json.update(job);
    json.update({{"predicted_seconds", prediction.seconds},
                 {"split", split},
                 {"links", links_json(prediction.traffic)},
                 {"assumptions", prediction.assumptions}});
    if (!prediction.emulated.empty()) json["emulated_links"] = prediction.emulated;

    TextTable table("ll");
    add_members(job, table);
    table.add({"predicted", format_seconds(prediction.seconds) + " (simulated)"});
    return {.json = json,
            .text = table.str() + split_text(split, prediction.seconds) + links_text(prediction.traffic) +
                    bullet_list("Assumed:", prediction.assumptions) + bullet_list("Emulated:", prediction.emulated)};
  }

 private:
  std::unique_ptr<Workload> workload_;
  std::string machine_path_;
  Layout layout_;
  PredictionOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_predict(std::unique_ptr<Workload> workload) {
  return std::make_unique<PredictCommand>(std::move(workload));
}

}  // namespace halocline::drivers
