#include "study/jobs.hpp"

#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/text.hpp>

#include "study/run_folder.hpp"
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
  const auto asks_for_memory = [](const std::string& line) { return line.find("--mem") != std::string::npos; };
  if (!batch.shares_nodes && std::ranges::none_of(batch.directives, asks_for_memory))
    directives.emplace_back("--mem=0");  // all of it, which --exclusive does not bring
  if (!batch.account.empty()) directives.emplace_back("--account={account}");
  if (!batch.partition.empty()) directives.emplace_back("--partition={partition}");
  directives.insert(directives.end(), batch.directives.begin(), batch.directives.end());
  // `module` is a function, which a login shell defines.
  return fmt::format(
      "#!/bin/bash{}\n#SBATCH {}\n\nset -e\n{}\n"
      "# Does each run of this layout that has no result yet, and stores the result as the run ends.\n"
      "{{remark}}\n"
      "exec {{command}}\n",
      batch.modules.empty() ? "" : " -l", fmt::join(directives, "\n#SBATCH "),
      batch.modules.empty() && batch.setup.empty() ? "" : "{setup}\n");
}

/// A comment, for whoever reads the script before it is submitted.
std::string remark_on_runs(const Study& study, const Point& point) {
  const Settings& settings = study.settings;
  const Launcher launcher = adapt(study, {.kind = Launcher::Kind::slurm, .program = {{"srun"}}});
  const Invocation program = study.runs_workload()
                                 ? Invocation{{"halocline", "run", study.workload}}.with(point.arguments)
                                 : Invocation{point.arguments};
  const std::string text = fmt::format(
      "{}:\n  {}\n  {}",
      settings.mpirun.empty() ? "If srun works with its MPI, and otherwise with the mpiexec on PATH, a run is like"
                              : "A run is like",
      launcher.prefix(point.layout).str(), program.str());
  return "# " + joined(split_at(text, '\n'), "\n# ");
}

Placeholders job_placeholders(const Point& point, std::int64_t minutes, const BatchSettings& batch) {
  const Layout& layout = point.layout;
  Placeholders values = placeholders_of(point);
  std::vector<std::string> setup;
  for (const std::string& name : batch.modules) setup.push_back(Invocation{{"module", "load", name}}.str());
  for (const std::string& line : batch.setup) setup.push_back(fill(line, values));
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

double node_hours_of(const std::vector<BatchJob>& jobs, std::int64_t BatchJob::* minutes) {
  double hours = 0;
  for (const BatchJob& job : jobs) hours += static_cast<double>(job.*minutes * job.point->layout.nodes) / 60;
  return hours;
}

/// Takes the same share off each job's margin, so that the runs so far and all time limits add up to no more.
void keep_to_budget(const Study& study, double budget_node_hours, std::vector<BatchJob>& jobs) {
  double spent = 0;
  for (auto point = study.points.begin(); const std::vector<Run>& runs : read_runs(study)) {
    for (const Run& run : runs) spent += run.launcher_seconds * point->layout.nodes / 3600;
    ++point;
  }
  const double least = node_hours_of(jobs, &BatchJob::least_minutes);
  const double usual = node_hours_of(jobs, &BatchJob::limit_minutes);
  if (jobs.empty() || spent + usual <= budget_node_hours) return;
  refuse_if(spent + least > budget_node_hours,
            "the runs to do need time limits of {:.3g} node-hours{}, but --budget is {}; raise it, or take fewer "
            "--repeats or layouts{}",
            least, spent > 0 ? fmt::format(", and {:.3g} are spent", spent) : "", budget_node_hours,
            jobs[0].point->forecast ? "" : ", or say how long a run takes with --work-seconds or --time-limit");
  const double share = (budget_node_hours - spent - least) / (usual - least);
  for (BatchJob& job : jobs)
    job.limit_minutes = job.least_minutes +
                        static_cast<std::int64_t>(share * static_cast<double>(job.limit_minutes - job.least_minutes));
}

}  // namespace

void check_template(const Context& context, const std::string& text, const BatchSettings& batch) {
  const std::string& path = batch.template_path;
  const std::vector<std::string> names = placeholders_in(text);
  refuse_if(std::ranges::count(names, "command") != 1, path + ": a template needs {command} once, where the runs go");
  const std::size_t command = text.find("{command}");
  const std::size_t line = text.rfind('\n', command) + 1;
  refuse_if(text.find_first_of("#'\"`", line) < command,
            "{}:{}: {{command}} may have quotes of its own, so it cannot stand in quotes or a comment", path,
            1 + std::ranges::count(text.substr(0, line), '\n'));
  const Placeholders known = job_placeholders({.size = "1x1x1"}, 0, {});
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

std::vector<BatchJob> make_jobs(const Study& study, const std::string& own_template) {
  const Settings& settings = study.settings;
  std::vector<BatchJob> jobs;
  for (const Point& point : study.points) {
    if (const auto runs = static_cast<int>(missing_repeats(study, point).size()); runs > 0)
      jobs.push_back({.point = &point, .runs = runs});
  }
  if (!settings.uses_queue()) return jobs;

  for (BatchJob& job : jobs) {
    const auto minutes_for = [&](double seconds) {
      return std::llround(std::ceil(job.runs * seconds / 60)) + spare_minutes;
    };
    const double limit = limit_seconds(study, *job.point);
    job.limit_minutes = minutes_for(limit);
    job.least_minutes = minutes_for(job.point->forecast ? std::min(job.point->forecast->high_seconds, limit) : limit);
  }
  if (settings.batch.budget_node_hours) keep_to_budget(study, *settings.batch.budget_node_hours, jobs);
  for (BatchJob& job : jobs) {
    Placeholders values = job_placeholders(*job.point, job.limit_minutes, settings.batch);
    values["command"] = Invocation{{own_program(), "scale-job", study.folder, to_string(job.point->layout)}}.str();
    if (own_template.empty()) values["remark"] = remark_on_runs(study, *job.point);
    job.script = fill(own_template.empty() ? slurm_template(settings) : own_template, values);
  }
  return jobs;
}

Report cost_report(const Study& study, const std::vector<BatchJob>& jobs) {
  const bool queued = study.settings.uses_queue();
  const bool known = std::ranges::all_of(jobs, [](const BatchJob& job) { return job.point->forecast.has_value(); });
  Json list = Json::array();
  TextTable table("lrrrr");
  table.add({"layout", "runs", known ? "each, predicted" : "", known ? "core-hours" : "", queued ? "job's limit" : ""});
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
                       : fmt::format("their core-hours cannot be predicted without {}--work-seconds.",
                                     study.workload.empty() ? "" : "--machine or ");
  if (queued) {
    report.json["limit_core_hours"] = limit_core_hours;
    const double limit_node_hours = node_hours_of(jobs, &BatchJob::limit_minutes);
    report.json["limit_node_hours"] = limit_node_hours;
    report.text += fmt::format(" The time limits allow {:.3g} core-hours and {:.3g} node-hours.", limit_core_hours,
                               limit_node_hours);
    if (!study.settings.batch.shares_nodes && study.settings.batch.template_path.empty())
      report.text += "\nThe jobs ask for whole nodes, whose idle cores a site may charge too.";
  }
  report.text += '\n';
  return report;
}

}  // namespace halocline::drivers::study
