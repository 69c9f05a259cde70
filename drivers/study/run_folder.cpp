#include "study/run_folder.hpp"

#include <fmt/format.h>

#include <halocline/base/files.hpp>
#include <halocline/base/refusal.hpp>
#include <halocline/base/text.hpp>

namespace halocline::drivers::study {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t most_copied_bytes = 1 << 20;
constexpr std::size_t most_unnamed_inputs = 2000;

bool leads_out(const fs::path& path) { return path.is_absolute() || *path.lexically_normal().begin() == ".."; }

/// Its place in a run's folder.
fs::path place_of(const fs::path& input) {
  const fs::path plain = (input / "").lexically_normal().parent_path();
  return leads_out(plain) ? plain.filename() : plain;
}

/// A program may find files by itself, so without a word from the user it gets all that it had.
std::vector<fs::path> unnamed_inputs(const Study& study) {
  std::vector<fs::path> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(study.directory)) {
    if (std::error_code absent; !is_study(entry) && !fs::equivalent(entry, study.folder, absent))
      names.push_back(entry.path().filename());
    refuse_if(names.size() > most_unnamed_inputs,
              "{} has too many files to give each run; name those that it needs with --bring",
              study.directory.string());
  }
  return names;
}

}  // namespace

std::vector<InputTemplate> templates_of(const Settings& settings) {
  std::vector<InputTemplate> all;
  for (const std::string& given : settings.input_templates) {
    const std::size_t sign = given.rfind('=');
    const std::string source = given.substr(0, sign);
    all.push_back({source, sign == std::string::npos ? place_of(source).string() : given.substr(sign + 1)});
  }
  return all;
}

void check_run_inputs(const Study& study) {
  if (!study.settings.has_run_folders()) return;
  if (study.settings.inputs.empty()) unnamed_inputs(study);
  for (const std::string& input : study.settings.inputs) {
    refuse_if(!fs::exists(study.directory / input), "--bring {}: there is no such file or folder", input);
    refuse_if(place_of(input).empty() || place_of(input) == "." || place_of(input) == "..",
              "--bring {}: name a file, or a folder by its own name", input);
  }
  for (const auto& [source, name] : templates_of(study.settings)) {
    read_bytes(study.directory / source, 1);
    refuse_if(name.empty() || leads_out(name), "--input-template {}: '{}' is not a name within a run's folder", source,
              name);
  }
}

Placeholders placeholders_of(const Point& point) {
  return placeholders_of(point.layout, parse_extents(point.size).value_or(std::vector<Index>{}));
}

RunFolder::RunFolder(const Study& study, const Point& point, int repeat)
    : directory_(study.directory), path_(study.directory), repeat_(repeat) {
  const Settings& settings = study.settings;
  if (!settings.has_run_folders()) return;
  path_ = study.run_file(point.layout, repeat, "json").replace_extension();
  fs::remove_all(path_);  // of a run that failed or was cut short
  create_folder(path_);
  Placeholders values = placeholders_of(point);
  values["repeat"] = std::to_string(repeat);
  for (const auto& [source, name] : templates_of(settings)) {
    create_folder((path_ / name).parent_path());
    write_text(path_ / name, fill(read_bytes(directory_ / source), values));
    fs::permissions(path_ / name, fs::status(directory_ / source).permissions());
  }
  for (const std::string& input : settings.inputs) bring(input, false);
  if (settings.inputs.empty()) {
    for (const fs::path& name : unnamed_inputs(study)) bring(name, true);
  } else if (const fs::path program = study.runs_workload() ? "" : point.arguments[0];
             program.has_parent_path() && !leads_out(program)) {
    bring(program, false);
  }
}

/// What may be an earlier run's output is copied if that is cheap, or all runs would write to it through their links.
void RunFolder::bring(const fs::path& name, bool may_be_output) {
  const fs::path source = directory_ / name;
  const fs::path target = path_ / place_of(name);
  std::error_code unreadable;
  if (fs::is_directory(fs::symlink_status(target)) && fs::is_directory(source)) {  // a template has made it
    for (const fs::directory_entry& entry : fs::directory_iterator(source))
      bring(name / entry.path().filename(), may_be_output);
  }
  if (fs::exists(target, unreadable)) return;
  create_folder(target.parent_path());
  if (may_be_output && fs::is_directory(source, unreadable) && fs::is_empty(source, unreadable))
    return create_folder(target);
  const bool small = fs::is_regular_file(source, unreadable) &&
                     fs::file_size(source, unreadable) <= most_copied_bytes &&
                     (fs::status(source).permissions() & fs::perms::owner_exec) == fs::perms::none;
  if (!may_be_output || !small || !fs::copy_file(source, target, unreadable)) {
    fs::create_symlink(source, target);
  } else {  // so that any write shows, however coarse the file system's clock
    fs::last_write_time(target, fs::last_write_time(source) - std::chrono::seconds(2));
  }
  brought_[target] = fs::last_write_time(target, unreadable);
}

Arguments RunFolder::adapt(const Arguments& words) const {
  Arguments adapted;
  for (const std::string& given : words) {
    std::string& word = adapted.emplace_back(fill(given, {{"repeat", std::to_string(repeat_)}}));
    const std::size_t start = word.starts_with("../") ? 0 : word.find('=') + 1;
    if (path_ != directory_ && std::string_view(word).substr(start).starts_with("../"))
      word.insert(start, (directory_ / "").string());
  }
  return adapted;
}

std::vector<std::string> RunFolder::tidy() const {
  std::vector<std::string> shared;
  for (const auto& [path, written] : brought_) {
    std::error_code gone;
    const bool changed = fs::last_write_time(path, gone) != written;
    const bool link = fs::is_symlink(path, gone);
    if (changed && link) shared.push_back(path.lexically_relative(path_));
    if (link || !changed) fs::remove(path, gone);
  }
  return shared;
}

}  // namespace halocline::drivers::study
