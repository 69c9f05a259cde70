#include <future>

#include "cli/commands.hpp"
#include "cli/machine_input.hpp"
#include "report/prediction_text.hpp"

namespace halocline::drivers {
namespace {

std::string split_text(const Json& split, const Estimate& whole) {
  TextTable table("lrr");
  table.add({"slowest rank", "time", "share"});
  for (const auto& part : split.items()) {
    const auto seconds = part.value().get<double>();
    table.add({part.key(), format_seconds(whole.rounded(seconds)),
               whole.percentage(whole.seconds > 0 ? seconds / whole.seconds : 0)});
  }
  return '\n' + table.str();
}

class PredictCommand final : public Command {
 public:
  explicit PredictCommand(std::unique_ptr<Workload> workload) : workload_(std::move(workload)) {}

  void add_options(Options& options) override {
    workload_->add_options(options);
    machine_.add_options(options);
    options.value(required("--layout", "NODESxRANKSxTHREADS", "RANKS is ranks a node"),
                  [this](const std::string& given) { layout_ = parse_layout(given); });
    add_prediction_options(options, options_);
  }

  Report execute(const Context& context) override {
    workload_->load(context);
    const Machine machine = machine_.read(context);
    const Placement placement = place(layout_, machine.sockets_per_node);
    const Plan plan = workload_->plan(machine, placement, options_);
    auto beside = std::async([&] {
      return options_.homogeneous ? std::nullopt : homogeneous_seconds(plan.schedule, placement, machine, options_);
    });
    const Prediction prediction = simulate(plan.schedule, placement, machine, options_);
    const std::optional<double> homogeneous = beside.get();
    const double memory = memory_per_node(plan.job(), placement);
    if (machine.memory_bytes_per_node > 0 && memory > machine.memory_bytes_per_node) {
      context.warn("this job needs {} of memory on a node, which has {}", format_bytes(memory),
                   format_bytes(machine.memory_bytes_per_node));
    }

    Json job{{"workload", workload_->name()},
             {"nodes", layout_.nodes},
             {"ranks", layout_.ranks()},
             {"threads", layout_.threads}};
    job.update(plan.settings);
    const Json split = split_json(prediction);
    Json json{{"format", "halocline-prediction/1"}};
    json.update(job);
    json["machine"] = machine_.name_of(machine);
    json.update({{"predicted_seconds", prediction.seconds},
                 {"range_seconds", range_json(prediction)},
                 {"homogeneous_seconds", or_null(homogeneous)},
                 {"imbalance", prediction.imbalance},
                 {"limit", limit_of(prediction)},
                 {"memory_bytes_per_node", memory},
                 {"split", split},
                 {"links", links_json(prediction.traffic)},
                 {"assumptions", prediction.assumptions}});
    if (!prediction.emulated.empty()) json["emulated_links"] = prediction.emulated;
    const Report details = plan.details ? plan.details() : Report{};
    if (plan.details) json["result"] = details.json;

    TextTable table("ll");
    add_members(job, table);
    const Estimate estimate = estimate_of(prediction);
    table.add({"predicted", estimate.time_text() + " (simulated)"});
    if (const std::string range = estimate.range_text(); !range.empty())
      table.add({"range", range + ", 8 times in 10"});
    if (!options_.homogeneous) {
      table.add({"homogeneous", homogeneous
                                    ? format_seconds(estimate.rounded(*homogeneous)) + " (every link as network)"
                                    : "unknown: the machine file has no network link"});
    }
    table.add({"imbalance", format_percentage(prediction.imbalance)});
    table.add({"limited by", std::string(limit_of(prediction))});
    table.add({"memory", format_bytes(memory) + " a node"});
    std::vector<std::string> doubts;
    std::ranges::transform(prediction.doubts, std::back_inserter(doubts), doubt_text);
    return {.json = json,
            .text = table.str() + details.text + split_text(split, estimate) + links_text(prediction.traffic) +
                    bullet_list("Assumed:", doubts) + bullet_list("Emulated:", prediction.emulated)};
  }

 private:
  std::unique_ptr<Workload> workload_;
  MachineInput machine_;
  Layout layout_;
  PredictionOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_predict(std::unique_ptr<Workload> workload) {
  return std::make_unique<PredictCommand>(std::move(workload));
}

}  // namespace halocline::drivers
