#include <map>
#include <mutex>
#include <set>
#include <thread>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "cli/placement_advice.hpp"
#include "launch/launcher.hpp"
#include "report/prediction_text.hpp"

namespace halocline::drivers {
namespace {

constexpr std::int64_t max_cores = 1 << 22;
constexpr unsigned max_workers = 4;  // login nodes are shared

Json layout_json(const Candidate& candidate) {
  const auto [nodes, ranks, threads] = candidate.layout;
  return {{"nodes", nodes},
          {"ranks_per_node", ranks},
          {"threads", threads},
          {"predicted_seconds", candidate.prediction.seconds}};
}

/// Of the cores' time, against the fewest cores that will do.
double efficiency(const Candidate& step, const Candidate& first) {
  const auto used = [](const Candidate& one) {
    return one.prediction.seconds * static_cast<double>(one.layout.cores());
  };
  return used(step) > 0 ? used(first) / used(step) : 1;
}

Report scaling_report(const Advice& advice) {
  Json steps = Json::array();
  TextTable table("rlrrl");
  table.add({"cores", "layout", "predicted", "efficiency", "limited by"});
  for (const Candidate& step : advice.scaling) {
    const double share = efficiency(step, advice.scaling.front());
    steps.push_back({{"cores", step.layout.cores()}, {"efficiency", share}, {"limit", limit_of(step.prediction)}});
    steps.back().update(layout_json(step));
    table.add({std::to_string(step.layout.cores()), to_string(step.layout), format_seconds(step.prediction.seconds),
               format_percentage(share), std::string(limit_of(step.prediction))});
  }
  const std::int64_t paying = advice.scaling[advice.last_paying].layout.cores();
  const bool stops = advice.last_paying + 1 < advice.scaling.size();
  const std::string verdict =
      stops ? fmt::format("More cores stop paying after {}: doubling them then saves less than a quarter of the time.",
                          paying)
            : fmt::format("More cores still pay at {}, the most that were tried.", paying);
  return {.json = {{"scaling", steps}, {"stops_paying_after_cores", stops ? Json(paying) : Json()}},
          .text = advice.scaling.size() == 1 ? "" : fmt::format("\n{}{}\n", table.str(), verdict)};
}

Report left_out_report(const Advice& advice) {
  Json json = Json::array();
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const auto& [layout, reason] : advice.left_out) {
    json.push_back({{"layout", to_string(layout)}, {"reason", reason}});
    by_reason[reason].push_back(to_string(layout));
  }
  std::vector<std::string> items;
  for (const auto& [reason, layouts] : by_reason)
    items.push_back(fmt::format("{}: {}", fmt::join(layouts, ", "), reason));
  return {.json = json, .text = bullet_list("Left out:", items)};
}

class AdviseCommand final : public Command {
 public:
  explicit AdviseCommand(std::unique_ptr<Workload> workload) : workload_(std::move(workload)) {}

  void add_options(Options& options) override {
    given_.declare(options, [&](Options& relay) { workload_->add_options(relay); });
    add_machine_option(options, machine_path_);
    options.integer(required("--cores", "P", "Rank the layouts that use exactly so many"), cores_, 1, max_cores);
    options.integer({"--max-nodes", "N", "Use no more nodes (default: any number)"}, max_nodes_, 1, max_cores);
    options.integer({"--cores-per-node", "C", "Use no more on a node (default: the machine file's)"}, cores_per_node_,
                    1, max_cores);
    options.non_negative({"--memory-per-node", "GiB", "Use no more on a node (default: the machine file's)"},
                         memory_gibibytes_);
    add_prediction_options(options, options_);
    options.integer({"--top", "K", "Show only the best K in the table (default: all)"}, top_, 1, max_cores);
    if (seatable_ != nullptr) placement_.emplace().add_options(options);
  }

  [[nodiscard]] Files files() const override {
    return {workload_->files().with({{machine_path_}}).inputs,
            placement_ ? placement_->outputs() : std::vector<Output>()};
  }

  Report execute(const Context& context) override {
    workload_->load(context);
    machine_ = context.read_machine(machine_path_);
    if (placement_) {
      placement_->check();
      refuse_if(cores_ % seatable_->ranks() != 0, "--cores must be a multiple of the program's {} rank(s), not {}",
                seatable_->ranks(), cores_);
    }
    std::mutex guard;
    const auto job_in = [&](const Layout& layout, const Placement& placement) {
      const Plan plan = seatable_ != nullptr ? seatable_->best_plan(machine_, placement, options_)
                                             : workload_->plan(machine_, placement, options_);
      const std::scoped_lock lock(guard);
      settings_[to_string(layout)] = plan.settings;
      return plan.job();
    };
    const auto workers = static_cast<int>(std::min(std::thread::hardware_concurrency(), max_workers));
    const Advice advice = advise(job_in, machine_, allowance(), options_, workers);

    std::set<std::string> assumptions;
    std::set<std::string> emulated;
    if (allowance().cores_per_node == Allowance::any)
      assumptions.emplace("no limit on a node's cores, which the file does not give; see --cores-per-node");
    if (allowance().memory_bytes_per_node == 0)
      assumptions.emplace("no limit on a node's memory, which the file does not give; see --memory-per-node");
    Json layouts = Json::array();
    for (const Candidate& candidate : advice.ranked) layouts.push_back(describe(candidate));
    for (const auto* candidates : {&advice.ranked, &advice.scaling}) {
      for (const Candidate& candidate : *candidates) {
        assumptions.insert(candidate.prediction.assumptions.begin(), candidate.prediction.assumptions.end());
        emulated.insert(candidate.prediction.emulated.begin(), candidate.prediction.emulated.end());
      }
    }
    const int fewest_nodes = layouts_for(allowance()).front().nodes;
    if (const Index enough = divide_up(cores_, allowance().cores_per_node); fewest_nodes >= 2 * enough) {
      context.warn("{} cores divide evenly among no fewer than {} nodes; {} cores fit on {}", cores_, fewest_nodes,
                   even_cores(allowance()), enough);
    }
    const Report scaling = scaling_report(advice);
    const Report left_out = left_out_report(advice);
    Json json{
        {"format", "halocline-advice/1"}, {"workload", workload_->name()}, {"cores", cores_}, {"layouts", layouts}};
    json.update(scaling.json);
    json.update({{"left_out", left_out.json}, {"assumptions", assumptions}});
    if (!emulated.empty()) json["emulated_links"] = emulated;
    std::string last_words =
        fmt::format("\nTo run it as {}:\n  {}\n  {}\n", to_string(advice.ranked[0].layout),
                    layouts[0]["mpirun"].get<std::string>(), layouts[0]["srun"].get<std::string>());
    if (placement_) {
      const Report placed = placement_->report(*workload_, machine_, advice.ranked[0], options_);
      json["placement"] = placed.json;
      last_words = placed.text;
    }
    return {.json = json,
            .text = ranking_text(advice) + left_out.text + scaling.text +
                    bullet_list("Assumed:", {assumptions.begin(), assumptions.end()}) +
                    bullet_list("Emulated:", {emulated.begin(), emulated.end()}) + last_words};
  }

 private:
  [[nodiscard]] Allowance allowance() const {
    const auto or_any = [](std::int64_t limit) { return limit > 0 ? static_cast<int>(limit) : Allowance::any; };
    return {.cores = static_cast<int>(cores_),
            .max_nodes = or_any(max_nodes_),
            .cores_per_node = or_any(cores_per_node_ > 0 ? cores_per_node_ : machine_.cores_per_node),
            .max_threads = workload_->threaded() ? Allowance::any : 1,
            .memory_bytes_per_node = memory_gibibytes_ ? *memory_gibibytes_ * 0x1p30 : machine_.memory_bytes_per_node,
            .ranks = seatable_ != nullptr ? seatable_->ranks() : Allowance::any};
  }

  [[nodiscard]] bool has_rank_a_socket(const Layout& layout) const {
    return machine_.sockets_per_node > 1 && layout.ranks_per_node == machine_.sockets_per_node;
  }

  [[nodiscard]] std::string launch_line(Launcher launcher, const Layout& layout) const {
    launcher.sockets = machine_.sockets_per_node;
    launcher.cores = machine_.cores_per_node;
    const Invocation prefix = launcher.prefix(layout);
    if (const auto* const foreign = workload_->as<Foreign>()) return prefix.str() + ' ' + foreign->program();
    const Invocation run = prefix.with({"halocline", "run", workload_->name()}).with(arguments_for(given_.given()));
    // `run` needs all of its costs from the file.
    const bool file_suffices = !options_.work_seconds && !options_.homogeneous;
    return (file_suffices ? run.with({"--machine", machine_path_}) : run).str();
  }

  [[nodiscard]] Json describe(const Candidate& candidate) const {
    const Prediction& prediction = candidate.prediction;
    Json json = layout_json(candidate);
    json.update({{"range_seconds", range_json(prediction)},
                 {"tied", candidate.tied},
                 {"class", name_of(candidate.layout_class)},
                 {"rank_a_socket", has_rank_a_socket(candidate.layout)},
                 {"imbalance", prediction.imbalance},
                 {"limit", limit_of(prediction)},
                 {"split", split_json(prediction)},
                 {"memory_bytes_per_node", candidate.memory_bytes_per_node},
                 {"settings", settings_.at(to_string(candidate.layout))},
                 {"mpirun", launch_line(usual_launcher(), candidate.layout)},
                 {"srun", launch_line({.kind = Launcher::Kind::slurm, .program = {{"srun"}}}, candidate.layout)}});
    return json;
  }

  [[nodiscard]] std::string ranking_text(const Advice& advice) const {
    const auto tied = std::ranges::count(advice.ranked, true, &Candidate::tied);
    const auto shown = std::min<std::size_t>(top_, advice.ranked.size());
    TextTable table("llrlrrlrl");
    table.add({"nodes x ranks x threads", "class", "simulated", "range", "imbalance", "communication", "limited by",
               "memory a node", ""});
    for (const Candidate& candidate : std::span(advice.ranked).first(shown)) {
      const Prediction& prediction = candidate.prediction;
      table.add({to_string(candidate.layout) + (has_rank_a_socket(candidate.layout) ? " (a rank a socket)" : ""),
                 std::string(name_of(candidate.layout_class)), format_seconds(prediction.seconds),
                 format_range(prediction), format_percentage(prediction.imbalance),
                 format_percentage(communication_share(prediction)), std::string(limit_of(prediction)),
                 format_bytes(candidate.memory_bytes_per_node), candidate.tied && tied > 1 ? "tied" : ""});
    }
    std::string text = table.str();
    if (shown < advice.ranked.size()) text += fmt::format("... and {} more\n", advice.ranked.size() - shown);
    if (tied > 1) {
      const Candidate& smallest = *std::ranges::min_element(std::span(advice.ranked).first(tied), {},
                                                            [](const Candidate& one) { return one.layout.nodes; });
      text += fmt::format("The first {} are tied within the model's range", tied);
      text += &smallest == advice.ranked.data()
                  ? ".\n"
                  : fmt::format("; of those, {} takes the fewest nodes.\n", to_string(smallest.layout));
    }
    return text;
  }

  std::unique_ptr<Workload> workload_;
  const Seatable* seatable_ = workload_->as<Seatable>();
  RecordedOptions given_;
  std::string machine_path_;
  std::int64_t cores_ = 0;
  std::int64_t max_nodes_ = 0;
  std::int64_t cores_per_node_ = 0;
  std::int64_t top_ = max_cores;
  std::optional<double> memory_gibibytes_;
  PredictionOptions options_;
  std::optional<PlacementAdvice> placement_;

  Machine machine_;
  std::map<std::string, Json> settings_;  // by layout
};

}  // namespace

std::unique_ptr<Command> make_advise(std::unique_ptr<Workload> workload) {
  return std::make_unique<AdviseCommand>(std::move(workload));
}

}  // namespace halocline::drivers
