#include "study/succession.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "launch/process.hpp"
#include "study/jobs.hpp"
#include "study/summary.hpp"

namespace halocline::drivers::study {
namespace {

namespace fs = std::filesystem;

std::multiset<double> imported_seconds(const Study& study) {
  std::multiset<double> seconds;
  for (const Point& point : study.points) seconds.insert(point.timings.begin(), point.timings.end());
  seconds.erase(0);
  return seconds;
}

/// A table renews an import if it has all its times, in any unit, or is the same file and still has all its layouts.
bool renews(const Study& wanted, const Study& stored) {
  const std::multiset<double> now = imported_seconds(wanted);
  const std::multiset<double> before = imported_seconds(stored);
  const auto in_proportion = [&](double a, double b) {
    return std::abs(a / *now.begin() * *before.begin() / b - 1) < 1e-9;
  };
  if (std::ranges::includes(now, before) ||
      (now.size() > 1 && std::ranges::equal(now, before, in_proportion) && stored.name() == wanted.name()))
    return true;
  const auto is_kept = [&](const Point& point) {
    return std::ranges::count(wanted.points, point.layout, &Point::layout) > 0;
  };
  std::error_code absent;
  return fs::equivalent(stored.directory / stored.settings.timings_path, wanted.settings.timings_path, absent) &&
         std::ranges::all_of(stored.points, is_kept);
}

}  // namespace

Files files_of(const Study& study, const Settings& given, const std::optional<Study>& stored) {
  std::error_code ignored;
  for (const fs::path& folder : {study.folder / "runs", study.folder / "jobs"}) {
    refuse_if(!stored && fs::exists(folder, ignored) && !fs::is_empty(folder, ignored),
              "{}: a study would overwrite this; give -o a folder of its own", folder.string());
  }
  Files files{{given.timings_path}};
  const auto add = [&](const fs::path& path, bool is_studys) {
    files.outputs.push_back(
        {.path = path, .kind = {"part of a study", [=](const auto&) { return is_studys; }}, .makes_folder = true});
  };
  for (const std::string_view name : {summary_file, report_file}) add(study.folder / name, stored.has_value());
  for (const Export& one : exports()) add(study.folder / one.file_name, stored.has_value());
  // A file that the user has put in the copy's place stays theirs.
  const auto add_copy = [&](const std::string& source, const std::string& earlier, const fs::path& copy) {
    if (source.empty() || fs::equivalent(source, copy, ignored)) return;
    files.inputs.push_back(source);
    add(copy, !earlier.empty() && !fs::equivalent(stored->directory / earlier, copy, ignored));
  };
  const Settings before = stored ? stored->settings : Settings{};
  add_copy(given.machine_path, before.machine_path, study.machine_file());
  add_copy(given.batch.template_path, before.batch.template_path, study.template_file());
  return files;
}

bool has_stake(const Study& stored, const Runs& runs) {
  return std::ranges::any_of(runs, [](const auto& own) { return !times_that_count(own).empty(); }) ||
         !queued_layouts(stored).empty();
}

std::string difference_between(const Study& stored, const Study& wanted) {
  const Settings& a = stored.settings;
  const Settings& b = wanted.settings;
  if (a.imports() && b.imports())
    return renews(wanted, stored) ? "" : fmt::format("it has times from {} that this table lacks", stored.name());
  if (a.imports() != b.imports() || stored.runs_workload() != wanted.runs_workload() || stored.name() != wanted.name())
    return fmt::format("it is of {}", stored.name());
  if (a.weak != b.weak) return a.weak ? "it is a weak study" : "it is a strong study";
  if (a.time_pattern != b.time_pattern || a.time_unit != b.time_unit) return "its runs are timed in another way";
  if (a.bind != b.bind || a.smt != b.smt) return "its runs are bound in another way";
  if (a.records != b.records) return a.records ? "its runs are recorded" : "its runs are not recorded";
  if (a.input_templates != b.input_templates) return "its runs have other input templates";
  if (a.link_rate != b.link_rate) return "its links have another rate";
  for (const Point& point : stored.points) {
    const auto same = std::ranges::find(wanted.points, point.layout, &Point::layout);
    if (same != wanted.points.end() && same->arguments != point.arguments)
      return fmt::format("in {} its arguments are: {}", to_string(point.layout), Invocation{point.arguments}.str());
  }
  return "";
}

void forget_failures(const Study& study, const Runs& runs) {
  for (std::size_t i = 0; i < runs.size(); ++i) {
    for (const Run& run : runs[i]) {
      if (!run.failure.empty()) fs::remove(study.run_file(study.points[i].layout, run.repeat, "json"));
    }
  }
}

}  // namespace halocline::drivers::study
