#include <fmt/format.h>

#include <halocline/base/files.hpp>
#include <halocline/base/tables/text_file.hpp>
#include <halocline/comm/hardware.hpp>
#include <halocline/comm/runtime.hpp>
#include <halocline/mpi_models/machine_file.hpp>

#include "cli/commands.hpp"
#include "cli/report_inputs.hpp"
#include "study/inputs.hpp"
#include "study/jobs.hpp"
#include "study/planner.hpp"
#include "study/runner.hpp"
#include "study/succession.hpp"
#include "study/summary.hpp"

namespace halocline::drivers {
namespace {

namespace fs = std::filesystem;
using study::Study;

void check_program(const Arguments& program) {
  const std::optional<fs::path> found = find_program(program[0]);
  refuse_if(!found || fs::is_directory(*found), "cannot find a program '{}' to run", program[0]);
}

class ScaleCommand final : public Command {
 public:
  explicit ScaleCommand(std::unique_ptr<Workload> workload) : workload_(std::move(workload)) {}

  void add_options(Options& options) override {
    // The runs of a study would overwrite each other's output.
    if (workload_)
      workload_options_.declare(options, [&](Options& relay) { workload_->add_options(relay); }, "--output");
    options.text({"-o,--output", "DIR", "The study's folder; given alone, the study there goes on"}, folder_);
    options_.declare(options, [&](Options& relay) { given_.add_to(relay, workload_ != nullptr); });
    options.flag("--submit", submits_, "Submit the job scripts; without this they are only written");
    options.flag("--wait", waits_, "Wait for the jobs, and then sum up");
    options.flag("--retry", retries_, "Do the runs that failed again");
    options.flag("--dry-run", dry_, "Show what there is to run and what it costs, and change nothing");
  }

  [[nodiscard]] Arguments* wrapped_program() override { return &program_; }

  Report execute(const Context& context) override {
    refuse_if(launched_ranks() > 1, "scale starts its own jobs; run it without mpirun or srun");
    refuse_if(folder_.empty(), "name the study's folder with -o DIR");
    undo_openmp_pinning();
    if (study::is_study(folder_)) {
      if (!dry_) claim();
      stored_ = study::read_study(folder_);
      stored_runs_ = read_runs(*stored_);
    }
    compose();
    const bool queues = study_.settings.uses_queue();
    refuse_if((submits_ || waits_) && !queues, "--submit and --wait need --launcher slurm or a --template");

    study::Planner planner(context, study_, machine_text_.empty() ? std::nullopt : std::optional(machine()));
    lay_out(planner);
    planner.predict(read_runs(study_));
    if (!template_.empty()) study::check_template(context, template_, study_.settings.batch);
    if (dry_) return dry_report();

    Report cost = queues ? hand_to_queue(context) : run_now(context);
    const study::Runs runs = read_runs(study_);
    if (study_.settings.fit_cores) {
      planner.predict(runs);
      write_study(study_);
    }
    return conclude(context, summarize(study_, runs), cost);
  }

 private:
  void claim() {
    claim_.emplace(fs::path(folder_) / ".lock");
    refuse_if(!claim_->held(), "{}: another scale is at work here; 'halocline report' shows its runs so far", folder_);
  }

  /// A command that says what to run replaces the stored one. Any other goes on with it, and may add options.
  void compose() {
    const bool whole =
        workload_ || !program_.empty() || (given_.imports() && (!stored_ || given_.weak || given_.strong));
    refuse_if(!whole && !stored_, "{} holds no study to go on with; name a workload, a program after --, or --timings",
              folder_);
    Given options = options_.given();
    if (whole) {
      study_ = {.directory = fs::current_path(),
                .workload = workload_ ? workload_->name() : "",
                .workload_options = workload_options_.given(),
                .program = program_};
    } else {
      const bool rereads = !given_.time_unit.empty() || !given_.time_column.empty() || given_.decimal_mark ||
                           given_.cores_per_node > 0 || given_.size_power;
      refuse_if(stored_->settings.imports() && rereads && !given_.imports(),
                "these options change how the table is read, so give --timings FILE with them");
      study_ = *stored_;
      options.insert(stored_->options.begin(), stored_->options.end());
    }
    study_.folder = fs::absolute(folder_).lexically_normal();
    study_.choose(options);
    check_outputs(
        files_of(study_, given_, stored_).with({.inputs = workload_ ? workload_->files().inputs : Arguments()}));

    const auto read = [](const std::string& now, const std::string& ever, const fs::path& copy) {
      return ever.empty() ? "" : read_text(now.empty() ? copy : fs::path(now));
    };
    machine_text_ = read(given_.machine_path, study_.settings.machine_path, study_.machine_file());
    template_ = read(given_.batch.template_path, study_.settings.batch.template_path, study_.template_file());
    refuse_if(template_.empty() && !study_.settings.batch.template_path.empty(),
              given_.batch.template_path + ": it is empty");
    if (!machine_text_.empty() || !given_.machine_path.empty()) static_cast<void>(machine());
    if (given_.imports()) study_.settings.timings_path = given_.timings_path;
  }

  [[nodiscard]] Machine machine() const {
    return parse_machine(machine_text_,
                         given_.machine_path.empty() ? study_.machine_file().string() : given_.machine_path);
  }

  void lay_out(study::Planner& planner) {
    const study::Settings& settings = study_.settings;
    const bool staked = stored_ && has_stake(*stored_, stored_runs_);
    if (given_.imports()) {
      planner.import_timings();
    } else if (!settings.imports()) {
      enter_directory(study_.directory);
      std::vector<Layout> layouts = planner.layouts(current_allocation());
      study_.base_cores = staked ? stored_->base_cores : std::ranges::min(layouts, {}, &Layout::cores).cores();
      study_.tunes = staked ? stored_->tunes
                            : !machine_text_.empty() && !settings.fit_cores && !settings.prediction.work_seconds &&
                                  !settings.prediction.homogeneous;
      for (std::size_t i = 0; staked && i < stored_runs_.size(); ++i) {
        const Layout& layout = stored_->points[i].layout;
        if (!stored_runs_[i].empty() || fs::exists(stored_->job_file(layout, "id"))) layouts.push_back(layout);
      }
      planner.lay_out(layouts);
    }
    const std::string difference = stored_ ? difference_between(*stored_, study_) : "";
    refuse_if(staked && !difference.empty(), "{} holds another study: {}. Give -o a new folder", folder_, difference);
    retries_ = stored_ && (retries_ || !difference.empty());
    const auto has_more = [&](const study::Point& point) { return !missing_repeats(study_, point).empty(); };
    if (staked && (retries_ || std::ranges::any_of(study_.points, has_more)))
      check_inputs_unchanged(*stored_, stored_runs_);
  }

  [[nodiscard]] Report dry_report() const {
    Report cost = cost_report(study_, make_jobs(study_, template_));
    cost.json.update({{"format", "halocline-study-plan/1"}, {"growth", study_.growth}});
    if (!study_.growth.empty()) cost.text = fmt::format("From layout to layout, {}.\n\n{}", study_.growth, cost.text);
    return cost;
  }

  /// The first that is written, so it comes after all checks of the request.
  void store() {
    create_folder(study_.folder);
    if (!claim_) claim();
    const auto copy = [](const std::string& source, const fs::path& target, const std::string& text) {
      if (std::error_code absent; !source.empty() && !fs::equivalent(source, target, absent)) write_text(target, text);
    };
    copy(given_.machine_path, study_.machine_file(), machine_text_);
    copy(given_.batch.template_path, study_.template_file(), template_);
    write_study(study_);
    if (!study_.settings.imports()) create_folder(study_.folder / "runs");
  }

  Report run_now(const Context& context) {
    if (retries_) forget_failures(*stored_, stored_runs_);
    const std::vector<study::BatchJob> jobs = make_jobs(study_, "");
    if (!jobs.empty() && !study_.program.empty()) check_program(jobs[0].point->arguments);
    const std::vector<Launcher> launchers = find_launchers(context, study_, current_allocation());
    store();
    if (jobs.empty()) return {};
    if (jobs[0].point->forecast) context.note('\n' + cost_report(study_, jobs).text);
    run_here(context, study_, launchers);
    return {};
  }

  Report hand_to_queue(const Context& context) {
    const std::string submitter = Invocation::of_words(study_.settings.batch.submit_with).arguments.at(0);
    refuse_if(submits_ && !find_program(submitter), "cannot find '{}', to submit the jobs with", submitter);
    if (retries_) forget_failures(*stored_, stored_runs_);
    const std::vector<study::BatchJob> jobs = make_jobs(study_, template_);
    store();
    create_folder(study_.folder / "jobs");
    if (const std::string name = jobs.empty() || study_.program.empty() ? "" : jobs[0].point->arguments[0];
        !name.empty() && !find_program(name))
      context.warn("there is no program '{}' here; the jobs fail unless they find it", name);
    for (const study::BatchJob& job : jobs) {
      const fs::path path = study_.job_file(job.point->layout, "sh");
      write_text(path, job.script);
      fs::permissions(path, fs::perms::owner_exec, fs::perm_options::add);
    }
    Report cost = jobs.empty() ? Report{} : cost_report(study_, jobs);
    if (submits_ && !jobs.empty()) {
      context.note('\n' + std::exchange(cost.text, ""));
      submit(context, study_, jobs);
    }
    claim_.reset();
    if (waits_) await_jobs(study_);
    return cost;
  }

  /// What the user is to do about the runs that are left.
  [[nodiscard]] std::string next_step(int pending) const {
    const std::string again = Invocation{{"halocline", "scale", "-o", folder_}}.str();
    const std::string jobs = (fs::path(folder_) / "jobs").string();
    if (waits_)
      return fmt::format("{} run(s) have no result; the jobs' logs are in {}. To go on:\n  {} --submit\n", pending,
                         jobs, again);
    if (submits_ || !queued_layouts(study_).empty())
      return fmt::format("{} run(s) are to come. To sum up, now or when they are done:\n  {} [--wait]\n", pending,
                         again);
    return fmt::format("Nothing is submitted. The job scripts are in {}. To submit them:\n  {} --submit\n", jobs,
                       again);
  }

  [[nodiscard]] Report conclude(const Context& context, const study::Summary& summary, const Report& cost) const {
    Report report{.json = summary_json(study_, summary)};
    write_json(study_.folder / study::summary_file, report.json);
    for (const study::Export& one : study::exports()) write_text(study_.folder / one.file_name, one.text(summary));
    report::write_report(context, {study_.folder}, study_.folder / study::report_file);

    if (summary.baseline || summary.failed() > 0) {
      report.text = fmt::format("{}\nThe report is {}; the tables are beside it.\n", summary_text(study_, summary),
                                (fs::path(folder_) / study::report_file).string());
    } else if (!study_.growth.empty()) {
      report.text = fmt::format("From layout to layout, {}.\n", study_.growth);
    }
    if (study_.settings.records && summary.pending() == 0) {
      report.text += fmt::format("To predict other numbers of ranks from the recordings:\n  {}\n",
                                 Invocation{{"halocline", "describe", folder_, "-o", "app.toml"}}.str());
    }
    if (!cost.json.is_null()) report.json.update(cost.json);
    if (summary.pending() > 0)
      report.text += fmt::format("{}{}\n{}", report.text.empty() ? "" : "\n", cost.text, next_step(summary.pending()));
    if (summary.failed() > 0 && !study_.settings.imports()) {
      report.failure = fmt::format("{} run(s) failed; their output is in {}, and --retry does them again",
                                   summary.failed(), (fs::path(folder_) / "runs").string());
    } else if (waits_ && summary.pending() > 0) {
      report.failure = fmt::format("the jobs have ended, and {} run(s) have no result", summary.pending());
    }
    return report;
  }

  std::unique_ptr<Workload> workload_;  // null in a study of a program or of timings
  RecordedOptions workload_options_;
  RecordedOptions options_;
  study::Settings given_;  // in this command
  Arguments program_;
  std::string folder_;
  bool submits_ = false;
  bool waits_ = false;
  bool retries_ = false;
  bool dry_ = false;

  std::optional<study::Claim> claim_;
  std::optional<Study> stored_;
  study::Runs stored_runs_;
  Study study_;
  std::string machine_text_;
  std::string template_;
};

}  // namespace

std::unique_ptr<Command> make_scale(std::unique_ptr<Workload> workload) {
  return std::make_unique<ScaleCommand>(std::move(workload));
}

}  // namespace halocline::drivers
