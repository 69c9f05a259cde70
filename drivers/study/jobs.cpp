#include "study/jobs.hpp"

#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "study/placeholders.hpp"
#include "study/runner.hpp"

namespace halocline::drivers::study {
namespace {

constexpr std::int64_t spare_minutes = 2;

std::string clock_text(std::int64_t minutes) { return fmt::format("{:02}:{:02}:00", minutes / 60, minutes % 60); }

/// Holds only what `Settings` has checked; all else comes in by placeholders.
std::string slurm_template(const Settings& settings) {
  const BatchSettings& batch = settings.batch;
  std::vector<std::string> directives{"--job-name={name}",
                                      "--output={name}.%j.log",
                                      "--nodes={nodes}",
                                      "--ntasks={ranks}",
                                      "--ntasks-per-node={ranks_per_node}",
                                      "--cpus-per-task={threads}",
                                      "--time={time}"};
  if (!settings.smt) directives.emplace_back("--threads-per-core=1");
  if (!batch.shares_nodes) directives.emplace_back("--exclusive");
  if (!batch.account.empty()) directives.emplace_back("--account={account}");
  if (!batch.partition.empty()) directives.emplace_back("--partition={partition}");
  directives.insert(directives.end(), batch.directives.begin(), batch.directives.end());
  // `module` is a function, which a login shell defines.
  return fmt::format(
      "#!/bin/bash{}\n#SBATCH {}\n\nset -e\n{}\n"
      "# Does each run of this layout that has no result yet, and stores the result as the run ends.\n"
      "exec {{command}}\n",
      batch.modules.empty() ? "" : " -l", fmt::join(directives, "\n#SBATCH "),
      batch.modules.empty() && batch.setup.empty() ? "" : "{setup}\n");
}

/// The study's step, the environment, the launcher and the program, each on a line.
std::string command_text(const Study& study, const Point& point, const Launcher& launcher) {
  const Invocation run = invocation_for(study, point, launcher);
  const auto witness = std::ranges::find(run.arguments, "scale-rank") - 1;
  const std::array<Arguments, 5> lines{
      Arguments{own_program(), "scale-job", study.folder, to_string(point.layout), "--"},
      Invocation{{"env"}}.with(run.environment).arguments, Arguments(run.arguments.begin(), witness),
      Arguments(witness, witness + 3), Arguments(witness + 3, run.arguments.end())};
  std::vector<std::string> texts;
  for (const Arguments& line : lines) {
    if (!line.empty()) texts.push_back(Invocation{line}.str());
  }
  return joined(texts, " \\\n    ");
}

Placeholders job_placeholders(const Layout& layout, std::int64_t minutes, const BatchSettings& batch) {
  std::vector<std::string> setup;
  for (const std::string& name : batch.modules) setup.push_back(Invocation{{"module", "load", name}}.str());
  setup.insert(setup.end(), batch.setup.begin(), batch.setup.end());
  Placeholders values = placeholders_of(layout);
  values.insert({{"name", "scale-" + to_string(layout)},
                 {"time", clock_text(minutes)},
                 {"minutes", std::to_string(minutes)},
                 {"seconds", std::to_string(60 * minutes)},
                 {"account", batch.account},
                 {"partition", batch.partition},
                 {"setup", joined(setup, "\n")},
                 {"command", ""}});
  return values;
}

}  // namespace

void check_template(const Context& context, const std::string& text, const BatchSettings& batch) {
  const std::string& path = batch.template_path;
  const std::vector<std::string> names = placeholders_in(text);
  refuse_if(std::ranges::count(names, "command") != 1, path + ": a template needs {command} once, where the runs go");
  const std::size_t command = text.find("{command}");
  const std::size_t line = text.rfind('\n', command) + 1;
  refuse_if(text.find_first_of("#'\"`", line) < command,
            "{}:{}: {{command}} has quotes and lines of its own, so it cannot stand in quotes or a comment", path,
            1 + std::ranges::count(text.substr(0, line), '\n'));
  const Placeholders known = job_placeholders({}, 0, {});
  for (const std::string& name : names) {
    if (!known.contains(name))
      context.warn("{}: {{{}}} is not one of the placeholders, and stays as it is", path, name);
  }
  for (const auto& [name, given] : {std::pair("account", !batch.account.empty()),
                                    {"partition", !batch.partition.empty()},
                                    {"setup", !batch.modules.empty() || !batch.setup.empty()}}) {
    if (given && std::ranges::count(names, name) == 0)
      context.warn("{}: it has no {{{}}}, so what was given for that is left out", path, name);
  }
  if (!batch.directives.empty()) context.warn(path + ": --directive is not added to a template; write the line in it");
}

std::vector<BatchJob> make_jobs(const Study& study, const Launcher& launcher, const std::string& own_template) {
  std::vector<BatchJob> jobs;
  for (const Point& point : study.points) {
    BatchJob job{.point = &point, .runs = static_cast<int>(missing_repeats(study, point).size())};
    if (job.runs == 0) continue;
    if (study.settings.uses_queue()) {
      job.limit_minutes = std::llround(std::ceil(job.runs * limit_seconds(study, point) / 60)) + spare_minutes;
      Placeholders values = job_placeholders(point.layout, job.limit_minutes, study.settings.batch);
      values["command"] = command_text(study, point, launcher);
      job.script = fill(own_template.empty() ? slurm_template(study.settings) : own_template, values);
    }
    jobs.push_back(std::move(job));
  }
  return jobs;
}

Report cost_report(const Study& study, const std::vector<BatchJob>& jobs) {
  const bool queued = study.settings.uses_queue();
  const bool known = std::ranges::all_of(jobs, [](const BatchJob& job) { return job.point->forecast.has_value(); });
  Json list = Json::array();
  TextTable table("lrrrr");
  table.add({"layout", "runs", known ? "each, predicted" : "", known ? "core-hours" : "", queued ? "time limit" : ""});
  double core_hours = 0;
  double node_hours = 0;
  double limit_core_hours = 0;
  int runs = 0;
  for (const BatchJob& job : jobs) {
    const Layout& layout = job.point->layout;
    const double seconds = known ? job.point->forecast->seconds : 0;
    const double own = job.runs * seconds / 3600 * static_cast<double>(layout.cores());
    core_hours += own;
    node_hours += job.runs * seconds / 3600 * layout.nodes;
    limit_core_hours += static_cast<double>(job.limit_minutes * layout.cores()) / 60;
    runs += job.runs;
    table.add({to_string(layout), std::to_string(job.runs), known ? job.point->forecast->estimate().time_text() : "",
               known ? fmt::format("{:.3g}", own) : "", queued ? clock_text(job.limit_minutes) : ""});
    Json& json = list.emplace_back(Json{{"layout", to_string(layout)}, {"runs", job.runs}});
    if (queued) json.update({{"script", study.job_file(layout, "sh")}, {"limit_seconds", 60 * job.limit_minutes}});
  }
  Report report{.json = {{"jobs", list},
                         {"predicted_core_hours", known ? Json(core_hours) : Json()},
                         {"predicted_node_hours", known ? Json(node_hours) : Json()}}};
  report.text = fmt::format("{}{} run(s) to do: ", table.str(), runs);
  report.text += known ? fmt::format("{:.3g} core-hours and {:.3g} node-hours, predicted.", core_hours, node_hours)
                       : "their core-hours cannot be predicted without --machine or --work-seconds.";
  if (queued) {
    report.json["limit_core_hours"] = limit_core_hours;
    report.text += fmt::format(" The time limits allow {:.3g} core-hours.", limit_core_hours);
    if (!study.settings.batch.shares_nodes && study.settings.batch.template_path.empty())
      report.text += "\nThe jobs ask for whole nodes, whose idle cores a site may charge too.";
  }
  report.text += '\n';
  return report;
}

}  // namespace halocline::drivers::study
