#include "study/succession.hpp"

#include <fmt/format.h>

#include "study/queue.hpp"
#include "study/summary.hpp"
#include "study/tables.hpp"

namespace halocline::drivers::study {

namespace fs = std::filesystem;

void check_unused(const Study& study) {
  std::vector<fs::path> paths{study.folder / summary_file, study.folder / report_file};
  for (const Export& one : exports) paths.push_back(study.folder / one.file_name);
  for (const char* name : {"runs", "jobs"}) paths.push_back(study.folder / name);
  std::error_code ignored;
  for (const auto& [source, copy] : {std::pair(study.settings.machine_path, study.machine_file()),
                                     {study.settings.batch.template_path, study.template_file()}}) {
    if (!source.empty() && !fs::equivalent(source, copy, ignored)) paths.push_back(copy);
  }
  for (const fs::path& path : paths) {
    refuse_if(fs::exists(path, ignored) && !fs::is_empty(path, ignored),
              fmt::format("{}: a study would overwrite this; give -o a folder of its own", path.string()));
  }
}

bool has_stake(const Study& stored, const Runs& runs) {
  if (stored.settings.imports()) return false;  // the user's table has it all
  return std::ranges::any_of(runs, [](const auto& own) { return !times_that_count(own).empty(); }) ||
         !queued_layouts(stored).empty();
}

std::string difference_between(const Study& stored, const Study& wanted) {
  const Settings& a = stored.settings;
  const Settings& b = wanted.settings;
  if (a.imports() != b.imports() || stored.runs_workload() != wanted.runs_workload() || stored.name() != wanted.name())
    return fmt::format("it is of {}", stored.name());
  if (a.weak != b.weak) return a.weak ? "it is a weak study" : "it is a strong study";
  if (a.time_pattern != b.time_pattern || a.time_unit != b.time_unit) return "its runs are timed in another way";
  if (a.bind != b.bind || a.smt != b.smt) return "its runs are bound in another way";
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
