#include "cli/report_inputs.hpp"

#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/files.hpp>
#include <halocline/base/npy.hpp>
#include <halocline/base/tables/text_file.hpp>
#include <halocline/comm/stored_arrays.hpp>
#include <halocline/mpi_models/machine_file.hpp>

#include "report/sections.hpp"
#include "study/summary.hpp"
#include "workloads/workload.hpp"

namespace halocline::drivers::report {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t timeline_bytes = 14'000'000;  // of all traces together

bool is_trace(const fs::path& folder) {
  std::error_code ignored;
  return std::ranges::any_of(fs::directory_iterator(folder, ignored), [](const fs::directory_entry& entry) {
    return entry.is_regular_file() && entry.path().filename().string().starts_with("rank-");
  });
}

/// Turns inputs into sections. One that is named twice, or also by another input, counts once.
class Collector {
 public:
  explicit Collector(const Context& context) : context_(context) {}

  void add(const fs::path& path) {
    std::error_code problem;
    const fs::path canonical = fs::canonical(path, problem);
    refuse_if(problem && !fs::is_fifo(path), "{}: cannot read this: {}", path.string(), problem.message());
    if (!problem && !seen_.insert(canonical).second) return;
    if (fs::is_directory(path)) return add_folder(path);
    if (path.extension() == ".trace") return add(folder_of(path));
    if (is_npy(path) || is_hdf5(path)) return sections_.push_back(field_section(path));
    const std::string text = read_text(path);
    refuse_if(path.extension() == ".csv", path.string() + ": a table of timings goes to 'halocline scale --timings'");
    const JsonFile file(text, path.string());
    add_json(JsonValue(file), text, path);
  }

  std::vector<Section> finish() && {
    for (const std::string& folder : traces_)
      sections_.push_back(trace_section(folder, timeline_bytes / traces_.size()));
    if (!measurements_.empty()) {
      const std::size_t named = std::min<std::size_t>(measured_in_.size(), 5);
      const std::string rest =
          named < measured_in_.size() ? fmt::format(" and {} more", measured_in_.size() - named) : "";
      sections_.push_back(runs_section(
          measurements_, fmt::format("{}{}", fmt::join(std::span(measured_in_).first(named), ", "), rest)));
    }
    std::multimap<Section::Topic, Section*> by_topic;
    for (Section& section : sections_) by_topic.emplace(section.topic, &section);
    std::vector<Section> ordered;
    for (const auto& [topic, section] : by_topic) ordered.push_back(std::move(*section));
    return ordered;
  }

 private:
  static fs::path folder_of(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

  void add_folder(const fs::path& folder) {
    if (study::is_study(folder)) {
      const study::Study study = study::read_study(folder);
      const JsonFile summary(to_text(summary_json(study, summarize(study, read_runs(study)))), folder.string());
      sections_.push_back(scaling_section(JsonValue(summary), fs::canonical(folder).filename()));
    } else if (fs::exists(folder / "tour.json")) {
      add(folder / "tour.json");
    } else {
      refuse_if(!is_trace(folder), folder.string() + ": this folder holds no study, tour or trace");
      traces_.push_back(folder);
    }
  }

  void add_json(const JsonValue& json, std::string_view text, const fs::path& path) {
    const JsonValue format = json.at("format");
    const auto is = [&](std::string_view kind) { return format.text() == fmt::format("halocline-{}/1", kind); };
    if (is("machine")) return sections_.push_back(machine_section(parse_machine(text, path.string()), path));
    if (is("study")) return add(folder_of(path));
    if (is("scaling")) return sections_.push_back(scaling_section(json, path));
    if (is("advice")) return sections_.push_back(advice_section(json, path));
    if (is("description")) return sections_.push_back(description_section(json, path));
    if (is("analysis")) return sections_.push_back(analysis_section(json, path));
    for (const auto& workload : make_workloads_that_are<Illustrated>()) {
      if (format.text() == workload->as<Illustrated>()->result_format())
        return add_result(workload->name(), json, path);
    }
    if (is("run")) return add_run(json, path);
    if (is("study-run") && json.find("run")) return add_run(json.at("run"), path);
    if (is("tour")) return add_tour(json, path);
    if (is("prediction")) {
      sections_.push_back(prediction_section(json, path));
      if (const auto result = json.find("result"))
        add_result(json.at("workload").text(), *result, path.string() + ", simulated");
    } else if (is("validation")) {
      for (const JsonValue& one : json.at("cases").items()) measurements_.push_back(read_measurement(one));
      measured_in_.push_back(path);
    } else {
      format.fail(fmt::format(R"(is "{:.60}"; this version reports on machine files, and on the JSON of run, predict, )"
                              "advise, validate, analyze, describe, scale and tour",
                              format.text()));
    }
  }

  /// Null if this build has no such workload, or that lacks the ability.
  template <class Ability>
  [[nodiscard]] const Ability* find_as(const std::string& name) const {
    const auto found = std::ranges::find(workloads_, name, &Workload::name);
    return found == workloads_.end() ? nullptr : (*found)->template as<Ability>();
  }

  const Measurement& add_measurement(const JsonValue& run) {
    const auto* const workload = find_as<Workload>(run.text_or("workload"));
    return measurements_.emplace_back(read_measurement(run, workload != nullptr ? workload->about.size_keys : Texts()));
  }

  void add_result(const std::string& workload, const JsonValue& result, const std::string& source) {
    const Illustrated* const artist = find_as<Illustrated>(workload);
    Section section{.topic = Section::Topic::result, .source = source};
    if (artist != nullptr) artist->draw(result, section);
    if (section.figures.empty()) return;
    if (const auto warnings = result.find("warnings")) section.cautions = warnings->texts();
    if (const auto failure = result.find("failure")) section.cautions.push_back(failure->text());
    sections_.push_back(std::move(section));
  }

  /// A file that an input names, by a path from here or from the input's folder.
  void add_named(const std::optional<JsonValue>& name, const fs::path& input) {
    if (!name) return;
    const fs::path path = name->text();
    for (const fs::path& place : {input.parent_path() / path, input.parent_path() / path.filename(), path}) {
      if (std::error_code ignored; fs::exists(place, ignored)) return add(place);
    }
    context_.warn("{} names {}, which is not there and is left out", input.string(), path.string());
  }

  void add_run(const JsonValue& run, const fs::path& path) {
    const Measurement& one = add_measurement(run);
    measured_in_.push_back(path);
    add_result(one.workload, run.at("result"), fmt::format("{}: {} in {}", path.string(), one.job, one.layout));
    if (find_as<Showcase>(one.workload) != nullptr) add_named(run.find("output"), path);
    add_named(run.find("trace"), path);
  }

  /// A case has the same result in every layout, so only that of its last is shown.
  void add_tour(const JsonValue& tour, const fs::path& path) {
    std::map<std::string, std::pair<JsonValue, Measurement>> last;
    for (const JsonValue& run : tour.at("runs").items()) {
      const Measurement& one = add_measurement(run);
      last.insert_or_assign(one.job, std::pair(run, one));
    }
    measured_in_.push_back(path);
    for (const auto& [job, entry] : last) {
      add_result(entry.second.workload, entry.first.at("result"),
                 fmt::format("{}: {} in {}", path.string(), job, entry.second.layout));
    }
    if (const auto advice = tour.find("advice"); advice && !advice->raw().is_null())
      sections_.push_back(advice_section(*advice, path.string() + ", for another cluster"));
    if (const auto described = tour.find("description")) sections_.push_back(description_section(*described, path));
    if (const auto advice = tour.find("described_advice"))
      sections_.push_back(advice_section(*advice, path.string() + ", for the described program"));
    for (const char* key : {"machine_file", "trace", "field"}) add_named(tour.find(key), path);
  }

  Context context_;
  std::vector<std::unique_ptr<Workload>> workloads_ = make_workloads();
  std::set<fs::path> seen_;
  std::vector<Section> sections_;
  Texts traces_;
  std::vector<Measurement> measurements_;
  Texts measured_in_;
};

}  // namespace

Output page_output(const std::string& path) {
  constexpr const char* start = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none';)";  // of the reports of every version
  return {path, kind_beginning("a page of Halocline's", start)};
}

Report write_report(const Context& context, const std::vector<fs::path>& inputs, const fs::path& output,
                    const std::string& title) {
  Collector collector(context);
  for (const fs::path& input : inputs) collector.add(input);
  const std::vector<Section> sections = std::move(collector).finish();
  refuse_if(sections.empty(), inputs.at(0).string() + ": it holds nothing to show");
  const std::string html = page_html(title.empty() ? "Halocline report" : title, sections);
  write_text(output, html);

  const Texts findings = leading_findings(sections);
  Json parts = Json::array();
  for (const Section& section : sections) {
    Texts figures;
    for (const Figure& figure : section.figures) figures.push_back(figure.title);
    parts.push_back({{"title", section.title}, {"findings", section.findings}, {"figures", figures}});
  }
  return {.json = {{"format", "halocline-report/1"},
                   {"report", output},
                   {"bytes", html.size()},
                   {"findings", findings},
                   {"sections", parts}},
          .text = fmt::format("  - {}\n\nThe report is {} ({}).\n", fmt::join(findings, "\n  - "), output.string(),
                              format_bytes(static_cast<double>(html.size())))};
}

}  // namespace halocline::drivers::report
