#pragma once

// A scaling study as its folder holds it: the formats halocline-study/1 and halocline-study-run/1.

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/estimate_text.hpp"
#include "report/text.hpp"
#include "study/settings.hpp"

namespace halocline::drivers::study {

inline constexpr std::string_view study_format = "halocline-study/1";
inline constexpr std::string_view run_format = "halocline-study-run/1";

struct Forecast {
  double seconds = 0;
  double low_seconds = 0;
  double high_seconds = 0;
  std::string limit{};  ///< As `limit_of` names it.

  [[nodiscard]] Estimate estimate() const { return {seconds, low_seconds, high_seconds}; }
};

/// One layout, and the job in it.
struct Point {
  Layout layout;
  Arguments arguments{};  ///< The workload's options, or the program and its arguments.
  std::string size{};     ///< For people, if it grows.
  double work = 1;        ///< Against the job as it was given.
  std::optional<Forecast> forecast{};
  std::vector<double> timings{};  ///< From the user's table; 0 for a run that failed.
};

/// What the predictions rest on.
struct Model {
  std::string description;  ///< Empty if there is none.
  std::optional<double> fitted_work_seconds;
  std::vector<std::string> assumptions;
  std::vector<Point> beyond;  ///< Larger than any that is run.
};

/// Of files, by their names from the study's directory.
using Fingerprints = std::map<std::string, std::string>;

struct Run {
  int repeat = 0;
  double seconds = 0;
  std::string failure{};             ///< Empty if it succeeded.
  std::vector<std::string> flags{};  ///< How its real layout differed from the one asked for.
  std::string emulated{};
  std::vector<std::string> hosts{};
  std::string program{};  ///< Tells builds apart.
  std::string started{};
  Fingerprints inputs{};
  double launcher_seconds = 0;  ///< From its start to its end, even if it failed.
};

/// By the index of the point, and then by rising repeat.
using Runs = std::vector<std::vector<Run>>;

struct Study {
  std::filesystem::path folder;     ///< Absolute.
  std::filesystem::path directory;  ///< In which the runs start.
  std::string workload;             ///< Empty if there is none.
  Given workload_options;
  Arguments program;
  Given options;
  Settings settings;  ///< What `options` say.

  std::int64_t base_cores = 1;  ///< For which the job was given.
  std::string growth;           ///< How a weak study's work grows.
  bool tunes = false;           ///< Whether a workload's runs get the machine file.
  std::vector<Point> points;    ///< By rising cores.
  Model model;

  /// Sets `options` and `settings`. Throws InputError.
  void choose(Given given);

  [[nodiscard]] bool runs_workload() const { return program.empty() && !settings.imports(); }
  /// The workload or the program.
  [[nodiscard]] std::string name() const;

  [[nodiscard]] std::filesystem::path file() const { return folder / "study.json"; }
  [[nodiscard]] std::filesystem::path machine_file() const { return folder / "machine.json"; }
  [[nodiscard]] std::filesystem::path template_file() const { return folder / "template"; }
  [[nodiscard]] std::filesystem::path trace_folder(const Layout& layout) const {
    return folder / "traces" / to_string(layout);
  }
  /// With an extension, one of that run's files.
  [[nodiscard]] std::filesystem::path run_file(const Layout& layout, int repeat, std::string_view extension) const;
  [[nodiscard]] std::filesystem::path job_file(const Layout& layout, std::string_view extension) const;
};

bool is_study(const std::filesystem::path& folder);
// These throw InputError.
Study read_study(const std::filesystem::path& folder);
Runs read_runs(const Study& study);

void write_study(const Study& study);

/// Those of a point that have no stored result, counted from 1.
std::vector<int> missing_repeats(const Study& study, const Point& point);

}  // namespace halocline::drivers::study
