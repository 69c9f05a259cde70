#include <algorithm>

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "launch/signals.hpp"
#include "report/prediction_text.hpp"

namespace halocline::drivers {
namespace {

class RunCommand final : public Command {
 public:
  explicit RunCommand(std::unique_ptr<Workload> workload) : workload_(std::move(workload)) {}

  void add_options(Options& options) override {
    workload_->add_options(options);
    options.text({"--machine", "FILE", "Tune by this machine file's costs, and predict the run"}, machine_path_);
    options.flag("--show-plan", show_plan_, "Say how each rank reaches each neighbour, and why");
    options.text({"--trace", "DIR", "Keep a trace of the job there, for analyze, export and predict recording"},
                 trace_folder_);
    if (workload_->as<Resumable>() == nullptr) return;
    options.text({"--checkpoint", "FILE", "Keep the job's state there, also on SIGTERM; if it exists, go on from it"},
                 checkpoint_path_);
    options.duration({"--checkpoint-every", "TIME", "Such as 90s or 1:30:00 (default 10min)"}, checkpoint_seconds_);
  }

  [[nodiscard]] Files files() const override {
    // Whatever is in the checkpoint's place is read first, and refused unless it is this job's.
    const Output checkpoint{checkpoint_path_, {"the checkpoint", [](const auto&) { return true; }}};
    Files files = workload_->files().with({{machine_path_}, {trace_output(trace_folder_), checkpoint}});
    for (Output& output : files.outputs)
      output.in_place = output.in_place && checkpoint_path_.empty();  // going on needs the input
    return files;
  }

  [[nodiscard]] bool parallel() const override { return true; }

  Report execute(const Context& context) override {
    const Communicator& world = *context.world;
    const Topology& topology = world.topology();
    refuse_if(checkpoint_seconds_ && checkpoint_path_.empty(), "--checkpoint-every needs --checkpoint FILE");
    // These come early, so one that arrives during input or output can wait.
    const SignalScope warnings = checkpoint_path_.empty() ? note_signals({}) : note_signals({SIGUSR1, SIGUSR2});
    const Backend backend = backend_for(context);
    workload_->load(context);

    // Predicting first means that a gap in the machine file shows before the run, not after it.
    std::optional<Machine> machine;
    std::optional<Prediction> prediction;
    if (!machine_path_.empty()) machine = context.read_machine(machine_path_);
    context.do_on_root([&] {
      if (!machine) return;
      prediction = simulate(workload_->plan(*machine, topology.placement, {}).schedule, topology.placement, *machine);
    });

    const Outcome outcome = workload_->as<Runnable>()->run({.backend = backend,
                                                            .world = context.world,
                                                            .shows_plans = show_plan_,
                                                            .trace_folder = trace_folder_,
                                                            .job_name = "halocline run " + workload_->name(),
                                                            .checkpoint_path = checkpoint_path_,
                                                            .checkpoint_seconds = checkpoint_seconds_.value_or(600)},
                                                           machine ? &*machine : nullptr);
    context.warn_if_oversubscribed();
    const double seconds = world.all_reduce(outcome.seconds, Reduction::max);
    const Traffic traffic = world.total(outcome.traffic);
    const std::string checksum = format_checksum(outcome.checksum);

    Json job{{"workload", workload_->name()},
             {"backend", name_of(backend)},
             {"nodes", topology.nodes.size()},
             {"ranks", world.size()},
             {"threads", std::ranges::max(topology.placement, {}, &Seat::threads).threads}};
    if (!topology.emulated.empty()) job["emulated"] = topology.emulated;
    job.update(outcome.settings);
    if (outcome.resumed_from > 0) {
      job["resumed_from"] = outcome.resumed_from;
      prediction.reset();  // it is of the whole job
    }

    TextTable table("ll");
    add_members(job, table);
    table.add({"time", format_seconds(seconds)});
    Json json{{"format", "halocline-run/1"}};
    json.update(job);
    json.update(
        {{"seconds", seconds}, {"checksum", checksum}, {"links", links_json(traffic)}, {"result", outcome.result}});
    if (!outcome.timing.is_null()) json["timing"] = outcome.timing;
    if (!trace_folder_.empty()) {
      json["trace"] = trace_folder_;
      table.add({"trace", fmt::format("{0}; see 'halocline analyze {0}'", trace_folder_)});
    }
    std::string remarks;
    if (prediction) {
      table.add({"predicted", fmt::format("{} ({})", estimate_of(*prediction).time_text(),
                                          format_error(prediction->seconds, seconds))});
      if (const std::string range = estimate_of(*prediction).range_text(); !range.empty()) table.add({"range", range});
      json.update({{"predicted_seconds", prediction->seconds},
                   {"range_seconds", range_json(*prediction)},
                   {"assumptions", prediction->assumptions}});
      if (!prediction->emulated.empty()) json["emulated_links"] = prediction->emulated;
      remarks = bullet_list("The prediction uses emulated links:", prediction->emulated);
    }
    if (outcome.result_text.empty()) add_members(outcome.result, table);
    table.add({"checksum", checksum});
    return {.json = json,
            .text = table.str() + outcome.result_text + links_text(traffic) + remarks,
            .failure = outcome.failure};
  }

 private:
  [[nodiscard]] Backend backend_for(const Context& context) const {
    const auto* const accelerated = workload_->as<Accelerated>();
    if (context.backend != Backend::cuda) {
      refuse_if(accelerated != nullptr && accelerated->asks_for_gpu(),
                "this program runs on the host, and can only predict --gpu; run halocline-cuda, from a CUDA build");
    } else if (accelerated == nullptr) {
      context.note("{} has no kernels for a GPU, so it runs on the host", workload_->name());
      return on_host(context.backend);
    }
    return context.backend;
  }

  std::unique_ptr<Workload> workload_;
  std::string machine_path_;
  std::string trace_folder_;
  std::string checkpoint_path_;
  std::optional<double> checkpoint_seconds_;
  bool show_plan_ = false;
};

}  // namespace

std::unique_ptr<Command> make_run(std::unique_ptr<Workload> workload) {
  return std::make_unique<RunCommand>(std::move(workload));
}

}  // namespace halocline::drivers
