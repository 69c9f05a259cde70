#pragma once

// Where a run starts. Jobs run side by side, so each run has a folder of its own for what it writes.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "study/placeholders.hpp"
#include "study/study.hpp"

namespace halocline::drivers::study {

/// A file of --input-template, and its name in a run's folder.
struct InputTemplate {
  std::string source;
  std::string name;
};

std::vector<InputTemplate> templates_of(const Settings& settings);

/// Throws InputError unless the study's inputs could be put in a folder.
void check_run_inputs(const Study& study);

/// For the program's arguments, its input templates and the lines of --setup.
Placeholders placeholders_of(const Point& point);

class RunFolder {
 public:
  /// Makes it anew, with the run's inputs. Without run folders, it stands for the study's directory.
  RunFolder(const Study& study, const Point& point, int repeat);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// With {repeat} filled in, and with paths that lead out of the study's directory made absolute.
  [[nodiscard]] Arguments adapt(const Arguments& words) const;
  /// After the run: removes the links, and the copies that it has not changed. Gives the files outside the folder that
  /// it has written through a link.
  std::vector<std::string> tidy() const;  // NOLINT(modernize-use-nodiscard)

 private:
  void bring(const std::filesystem::path& name, bool may_be_output);

  std::filesystem::path directory_;
  std::filesystem::path path_;
  int repeat_;
  std::map<std::filesystem::path, std::filesystem::file_time_type> brought_;
};

}  // namespace halocline::drivers::study
