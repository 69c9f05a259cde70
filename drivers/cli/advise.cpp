#include <cmath>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include <fmt/format.h>

#include <halocline/base/text.hpp>

#include "cli/advice_text.hpp"
#include "cli/commands.hpp"
#include "cli/machine_input.hpp"
#include "cli/placement_advice.hpp"
#include "launch/launcher.hpp"
#include "report/prediction_text.hpp"

namespace halocline::drivers {
namespace {

constexpr std::int64_t max_cores = 1 << 22;
constexpr unsigned max_workers = 4;  // login nodes are shared

class AdviseCommand final : public Command {
 public:
  explicit AdviseCommand(std::unique_ptr<Workload> workload) : workload_(std::move(workload)) {}

  void add_options(Options& options) override {
    given_.declare(options, [&](Options& relay) { workload_->add_options(relay); });
    input_.add_options(options);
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
    return {workload_->files().with({input_.paths()}).inputs,
            placement_ ? placement_->outputs() : std::vector<Output>()};
  }

  Report execute(const Context& context) override {
    workload_->load(context);
    machine_ = input_.read(context);
    if (placement_) {
      placement_->check();
      const int ranks = seatable_->ranks();
      constexpr std::string_view otherwise = "for other counts, make an app with 'halocline describe'";
      refuse_if(cores_ % ranks != 0, "--cores must be a multiple of the program's {} rank(s), not {}; {}", ranks,
                cores_, otherwise);
      refuse_if(cores_ != ranks && !workload_->threaded(),
                "the program had {} rank(s) and no threads, so it cannot use {} cores; {}", ranks, cores_, otherwise);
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

    std::vector<std::string> limits;
    if (allowance().cores_per_node == Allowance::any)
      limits.push_back(fmt::format("no limit on a node's {}, which the file does not give; see --cores-per-node",
                                   workload_->uses_gpu() ? "GPUs" : "cores"));
    if (allowance().memory_bytes_per_node == 0)
      limits.emplace_back("no limit on a node's memory, which the file does not give; see --memory-per-node");
    Json layouts = Json::array();
    for (const Candidate& candidate : advice.ranked) layouts.push_back(describe(candidate));
    std::set<std::string> emulated;
    for (const auto* candidates : {&advice.ranked, &advice.scaling}) {
      for (const Candidate& candidate : *candidates)
        emulated.insert(candidate.prediction.emulated.begin(), candidate.prediction.emulated.end());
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
    json["machine"] = input_.name_of(machine_);
    json.update(scaling.json);
    json["left_out"] = left_out.json;
    const Report assumptions = assumptions_report(advice, limits);
    json.update(assumptions.json);
    std::string ranking = ranking_text(advice, top_, machine_.sockets_per_node);
    if (const std::string run = deciding_run(advice); !run.empty()) {
      json["deciding_run"] = run;
      ranking += fmt::format("A short run would tell them apart:\n  {}\n", run);
    }
    if (const auto gain = node_aware_gain(choice_of(advice))) {
      json["node_aware_gain"] = *gain;
      ranking += fmt::format("Placing the blocks by node, as the halo library does, would save {}.\n",
                             *gain < 0.005 ? "next to nothing" : fmt::format("about {:.0f} %", 100 * *gain));
    }
    if (!emulated.empty()) json["emulated_links"] = emulated;
    const Json choice = describe(choice_of(advice));
    std::string last_words = fmt::format("\nTo run it as {}:\n  {}\n  {}\n", to_string(choice_of(advice).layout),
                                         choice["mpirun"].get<std::string>(), choice["srun"].get<std::string>());
    if (workload_->as<Foreign>() != nullptr && given_.given().contains("--steps"))
      last_words += "--steps does not change the program's own arguments; put in those of the real run.\n";
    if (placement_) {
      const Report placed = placement_->report(*workload_, machine_, advice.ranked[0], options_);
      json["placement"] = placed.json;
      last_words = placed.text;
    }
    return {.json = json,
            .text = ranking + left_out.text + scaling.text + assumptions.text +
                    bullet_list("Emulated:", {emulated.begin(), emulated.end()}) + last_words};
  }

 private:
  [[nodiscard]] Allowance allowance() const {
    const auto or_any = [](std::int64_t limit) { return limit > 0 ? static_cast<int>(limit) : Allowance::any; };
    return {.cores = static_cast<int>(cores_),
            .max_nodes = or_any(max_nodes_),
            .cores_per_node = or_any(cores_per_node_ > 0     ? cores_per_node_
                                     : workload_->uses_gpu() ? machine_.gpus_per_node
                                                             : machine_.cores_per_node),
            .max_threads = workload_->threaded() ? Allowance::any : 1,
            .memory_bytes_per_node = memory_gibibytes_ ? *memory_gibibytes_ * 0x1p30 : machine_.memory_bytes_per_node,
            .ranks = seatable_ != nullptr ? seatable_->ranks() : Allowance::any};
  }

  [[nodiscard]] std::string launch_line(Launcher launcher, const Layout& layout) const {
    launcher.sockets = machine_.sockets_per_node;
    launcher.cores = machine_.cores_per_node;
    const Invocation prefix = launcher.prefix(layout);
    if (const auto* const foreign = workload_->as<Foreign>()) return prefix.str() + ' ' + foreign->program();
    const char* const program = workload_->uses_gpu() ? "halocline-cuda" : "halocline";
    const Invocation run = prefix.with({program, "run", workload_->name()}).with(arguments_for(given_.given()));
    // `run` needs all of its costs from the file.
    const bool file_suffices = !options_.work_seconds && !options_.homogeneous && !input_.borrows();
    return (file_suffices ? run.with({"--machine", input_.path()}) : run).str();
  }

  [[nodiscard]] Json describe(const Candidate& candidate) const {
    const Prediction& prediction = candidate.prediction;
    Json json = layout_json(candidate);
    json.update({{"tied", candidate.tied},
                 {"class", name_of(candidate.layout_class)},
                 {"rank_a_socket", has_rank_a_socket(candidate.layout, machine_.sockets_per_node)},
                 {"imbalance", prediction.imbalance},
                 {"limit", limit_of(prediction)},
                 {"split", split_json(prediction)},
                 {"memory_bytes_per_node", candidate.memory_bytes_per_node},
                 {"settings", settings_.at(to_string(candidate.layout))},
                 {"mpirun", launch_line(usual_launcher(), candidate.layout)},
                 {"srun", launch_line({.kind = Launcher::Kind::slurm, .program = {{"srun"}}}, candidate.layout)}});
    return json;
  }

  /// A study of the choice and the first that are tied with it, with a job of about half a minute if it has steps.
  [[nodiscard]] std::string deciding_run(const Advice& advice) const {
    constexpr std::size_t most_layouts = 3;
    constexpr double wanted_seconds = 30;
    const Candidate& choice = choice_of(advice);
    std::vector<std::string> layouts{to_string(choice.layout)};
    for (const Candidate& candidate : advice.ranked) {
      if (candidate.tied && &candidate != &choice && layouts.size() < most_layouts)
        layouts.push_back(to_string(candidate.layout));
    }
    if (layouts.size() < 2) return "";
    const Arguments study{"--strong", "--layouts", joined(layouts, ","), "--launcher", "slurm", "-o", "trial"};
    const Invocation scale{{"halocline", "scale"}};
    if (const auto* const foreign = workload_->as<Foreign>())
      return scale.with(study).str() + " -- " + foreign->program();
    Given given = given_.given();
    const Json& settings = settings_.at(layouts[0]);
    if (const double share = wanted_seconds / choice.prediction.seconds; share < 1 && settings.contains("steps"))
      given["--steps"] = {fmt::format("{:.0f}", std::ceil(share * settings["steps"].get<double>()))};
    return scale.with({workload_->name()}).with(arguments_for(given)).with(study).str();
  }

  /// The share of a layout's time that the program would save if it placed its blocks by node.
  [[nodiscard]] std::optional<double> node_aware_gain(const Candidate& chosen) const {
    const auto* const movable = workload_->as<Rearrangeable>();
    if (movable == nullptr || chosen.layout.nodes == 1 || chosen.prediction.seconds <= 0) return std::nullopt;
    const Placement placement = place(chosen.layout, machine_.sockets_per_node);
    const std::optional<Schedule> schedule = movable->node_aware_schedule(placement);
    if (!schedule) return std::nullopt;
    return std::max(1 - simulate(*schedule, placement, machine_, options_).seconds / chosen.prediction.seconds, 0.0);
  }

  std::unique_ptr<Workload> workload_;
  const Seatable* seatable_ = workload_->as<Seatable>();
  RecordedOptions given_;
  MachineInput input_;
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
