#include "study/study.hpp"

#include <fmt/format.h>

#include <halocline/base/json_input.hpp>
#include <halocline/base/tables/text_file.hpp>
#include <halocline/base/text.hpp>

#include "study/inputs.hpp"

namespace halocline::drivers::study {
namespace {

namespace fs = std::filesystem;

/// JSON holds only UTF-8, and an argument or a path may be any bytes. Those others are kept as a list of numbers.
Json word_json(const std::string& word) {
  const bool valid = as_utf8(word) == word;
  return valid ? Json(word) : Json(std::vector<unsigned char>(word.begin(), word.end()));
}

std::string read_word(const JsonValue& value) {
  if (!value.raw().is_array()) return value.text();
  std::string word;
  for (const JsonValue& byte : value.items()) word += static_cast<char>(byte.whole(1, 255));
  return word;
}

Json words_json(const Arguments& words) {
  Json json = Json::array();
  for (const std::string& word : words) json.push_back(word_json(word));
  return json;
}

Arguments read_words(const JsonValue& value) {
  Arguments words;
  for (const JsonValue& item : value.any_items()) words.push_back(read_word(item));
  return words;
}

Json given_json(const Given& given) {
  Json json = Json::object();
  for (const auto& [name, values] : given) json[name] = words_json(values);
  return json;
}

Given read_given(const JsonValue& value) {
  Given given;
  for (const std::string& name : value.keys()) given[name] = read_words(value.at(name));
  return given;
}

Json points_json(const std::vector<Point>& points) {
  Json list = Json::array();
  for (const Point& point : points) {
    Json& json = list.emplace_back(Json{{"layout", to_string(point.layout)},
                                        {"arguments", words_json(point.arguments)},
                                        {"size", point.size},
                                        {"work", point.work}});
    if (!point.timings.empty()) json["timings"] = point.timings;
    if (!point.forecast) continue;
    json.update({{"predicted_seconds", point.forecast->seconds},
                 {"range_seconds", {point.forecast->low_seconds, point.forecast->high_seconds}},
                 {"limit", point.forecast->limit}});
  }
  return list;
}

Point read_point(const JsonValue& json) {
  Point point{.arguments = read_words(json.at("arguments")),
              .size = json.at("size").text(),
              .work = json.at("work").positive()};
  try {
    point.layout = parse_layout(json.at("layout").text());
  } catch (const InputError&) {
    json.at("layout").fail("must be NODESxRANKSxTHREADS");
  }
  if (const auto timings = json.find("timings")) {
    for (const JsonValue& seconds : timings->items()) point.timings.push_back(seconds.non_negative());
  }
  if (const auto seconds = json.find("predicted_seconds")) {
    const std::vector<double> range = json.at("range_seconds").numbers(2);
    point.forecast = {seconds->non_negative(), range[0], range[1], json.at("limit").text()};
  }
  return point;
}

Run read_run(const fs::path& path, int repeat) {
  const JsonFile file(read_text(path), path.string());
  const JsonValue json(file);
  json.check_format(run_format);
  Run run{.repeat = repeat,
          .failure = json.text_or("failure"),
          .flags = json.at("flags").texts(),
          .emulated = json.text_or("emulated"),
          .program = json.at("versions").text_or("program"),
          .started = json.at("started").text()};
  if (const auto whole = json.find("launcher_seconds")) run.launcher_seconds = whole->non_negative();
  if (run.failure.empty()) run.seconds = json.at("seconds").positive();
  for (const JsonValue& node : json.at("nodes").any_items()) run.hosts.push_back(node.at("host").text());
  if (const auto inputs = json.find("inputs")) {
    for (const std::string& name : inputs->keys()) run.inputs[name] = inputs->at(name).text();
  }
  return run;
}

}  // namespace

void Study::choose(Given given) {
  options = std::move(given);
  settings = {};
  parse_options([&](Options& parser) { settings.add_to(parser, !workload.empty()); }, arguments_for(options));
  if (settings.records && !options.contains("--repeats")) settings.repeats = 1;
  settings.check(!workload.empty(), !program.empty());
}

std::string Study::name() const {
  if (!program.empty()) return fs::path(program[0]).filename();
  return settings.imports() ? fs::path(settings.timings_path).filename().string() : workload;
}

fs::path Study::run_file(const Layout& layout, int repeat, std::string_view extension) const {
  return folder / "runs" / fmt::format("{}-{}.{}", to_string(layout), repeat, extension);
}

fs::path Study::job_file(const Layout& layout, std::string_view extension) const {
  return folder / "jobs" / fmt::format("{}.{}", to_string(layout), extension);
}

bool is_study(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(Study{.folder = folder}.file(), ignored);
}

Study read_study(const fs::path& folder) {
  const fs::path path = Study{.folder = folder}.file();
  const JsonFile file(read_text(path), path.string());
  const JsonValue json(file);
  json.check_format(study_format);
  const JsonValue model = json.at("model");
  Study study{.folder = fs::absolute(folder),
              .directory = read_word(json.at("directory")),
              .workload = json.at("workload").text(),
              .workload_options = read_given(json.at("workload_options")),
              .program = read_words(json.at("program")),
              .base_cores = json.at("base_cores").whole(1, Index{1} << 40),
              .growth = json.at("growth").text(),
              .tunes = json.at("tunes").flag(),
              .model = {.description = model.at("description").text(), .assumptions = model.at("assumptions").texts()}};
  const Given options = read_given(json.at("options"));
  try {
    study.choose(options);
  } catch (const InputError& error) {
    json.at("options").fail(fmt::format("are wrong: {}", error.what()));
  }
  for (const JsonValue& point : json.at("points").items()) study.points.push_back(read_point(point));
  for (const JsonValue& point : model.at("beyond").any_items()) study.model.beyond.push_back(read_point(point));
  if (const auto fitted = model.find("fitted_work_seconds")) study.model.fitted_work_seconds = fitted->non_negative();
  return study;
}

void write_study(const Study& study) {
  Json model{{"description", study.model.description},
             {"assumptions", study.model.assumptions},
             {"beyond", points_json(study.model.beyond)}};
  if (study.model.fitted_work_seconds) model["fitted_work_seconds"] = *study.model.fitted_work_seconds;
  write_json(study.file(), {{"format", study_format},
                            {"directory", word_json(study.directory)},
                            {"workload", study.workload},
                            {"workload_options", given_json(study.workload_options)},
                            {"program", words_json(study.program)},
                            {"options", given_json(study.options)},
                            {"base_cores", study.base_cores},
                            {"growth", study.growth},
                            {"tunes", study.tunes},
                            {"points", points_json(study.points)},
                            {"model", model}});
}

Runs read_runs(const Study& study) {
  std::map<std::string, std::map<int, fs::path>> files;  // also those past a --repeats that was lowered
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(study.folder / "runs", absent)) {
    const std::string stem = entry.path().stem();
    const auto parts = split_at(stem, '-');
    const Index repeat = parts.size() == 2 ? parse_integer(parts[1]).value_or(0) : 0;
    if (entry.path().extension() == ".json" && repeat >= 1 && repeat <= max_repeats)
      files[std::string(parts[0])][static_cast<int>(repeat)] = entry.path();
  }
  Runs runs;
  for (const Point& point : study.points) {
    std::vector<Run>& own = runs.emplace_back();
    for (const double seconds : point.timings) {
      own.push_back({.repeat = static_cast<int>(own.size()) + 1,
                     .seconds = seconds,
                     .failure = seconds > 0 ? "" : "the table has no time for it, or says that it failed"});
    }
    for (const auto& [repeat, path] : files[to_string(point.layout)]) own.push_back(read_run(path, repeat));
  }
  fail_runs_on_other_inputs(runs);
  return runs;
}

std::vector<int> missing_repeats(const Study& study, const Point& point) {
  std::vector<int> missing;
  for (int repeat = 1; repeat <= study.settings.repeats && !study.settings.imports(); ++repeat) {
    if (!fs::exists(study.run_file(point.layout, repeat, "json"))) missing.push_back(repeat);
  }
  return missing;
}

}  // namespace halocline::drivers::study
