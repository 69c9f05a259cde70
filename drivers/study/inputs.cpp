#include "study/inputs.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <unistd.h>

#include <halocline/base/text.hpp>

#include "formats/outputs.hpp"
#include "launch/process.hpp"
#include "study/run_folder.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers::study {
namespace {

namespace fs = std::filesystem;

bool is_readable_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), R_OK) == 0;
}

/// Of a program: itself, its arguments, and their parts, as in --in=a,b or -ifile or sh -c 'solver <file'.
std::set<std::string> files_named(const Study& study, const Point& point) {
  if (study.runs_workload()) {
    const std::vector<std::string> inputs = make_workload(study.workload, point.arguments)->files().inputs;
    return {inputs.begin(), inputs.end()};
  }
  std::set<std::string> names{find_program(point.arguments[0]).value_or("")};
  for (std::string word : std::span(point.arguments).subspan(1)) {
    names.insert({word, word.substr(word.find('=') + 1)});
    std::ranges::replace_if(
        word, [](char c) { return std::string_view("=,<;'\"").find(c) != std::string_view::npos; }, ' ');
    for (const std::string_view part : words_of(word))
      names.emplace(part.starts_with('-') && part.size() > 2 ? part.substr(2) : part);
  }
  return names;
}

}  // namespace

InputWatch::InputWatch(const Study& study, const Point& point, const fs::path& folder) {
  const auto watch = [&](const std::string& name, const fs::path& seen) {
    if (!is_readable_file(name)) return;
    const fs::path path = is_readable_file(seen) ? seen : fs::path(name);
    written_[name] = {path, fs::last_write_time(path)};
    before_[name] = fingerprint_of(name);
  };
  for (const std::string& name : files_named(study, point)) watch(name, folder / name);
  for (const std::string& name : study.settings.inputs) watch(name, name);
  for (const InputTemplate& one : templates_of(study.settings)) watch(one.source, one.source);
}

Fingerprints InputWatch::inputs() const {
  Fingerprints unchanged = before_;
  std::erase_if(unchanged, [&](const auto& file) {
    const auto& [path, time] = written_.at(file.first);
    std::error_code gone;
    return fs::last_write_time(path, gone) != time;
  });
  return unchanged;
}

void check_inputs_unchanged(const Study& study, const Runs& runs) {
  Fingerprints read;
  for (const std::vector<Run>& own : runs) {
    for (const Run& run : own) {
      if (run.failure.empty()) read.insert(run.inputs.begin(), run.inputs.end());
    }
  }
  for (const auto& [name, fingerprint] : read) {
    const fs::path path = study.directory / name;
    // One that is absent here may be on the compute nodes, unless it was beside the job.
    refuse_if(is_readable_file(path) ? fingerprint_of(path) != fingerprint : fs::path(name).is_relative(),
              "{} has changed since the runs in {}, so more would be runs of another job. Put it back, or "
              "give -o a new folder",
              name, study.folder.string());
  }
}

void fail_runs_on_other_inputs(Runs& runs) {
  std::multimap<std::string, Run*> by_start;
  for (std::vector<Run>& own : runs) {
    for (Run& run : own) {
      if (run.failure.empty()) by_start.emplace(run.started, &run);
    }
  }
  Fingerprints first;
  for (const auto& [started, run] : by_start) {
    for (const auto& [name, fingerprint] : run->inputs) {
      if (first.try_emplace(name, fingerprint).first->second == fingerprint) continue;
      run->failure = fmt::format("its {} was not that of the earlier runs", name);
      run->seconds = 0;
    }
  }
}

}  // namespace halocline::drivers::study
