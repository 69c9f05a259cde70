#pragma once

#include <array>

#include "study/study.hpp"

// What a study's runs add up to. docs/scaling.md defines each figure.

namespace halocline::drivers::study {

inline constexpr std::string_view summary_format = "halocline-scaling/1";

/// Those of the runs that had the layout asked for, or of the flagged ones if there are no others.
std::vector<double> times_that_count(const std::vector<Run>& runs);

struct Row {
  Point point;
  std::vector<Run> runs{};
  int pending = 0;
  bool extrapolated = false;

  std::vector<double> times{};      ///< That count.
  std::optional<double> seconds{};  ///< Their median, or in an extrapolated row the model's time.
  bool best = false;                ///< The fastest with its number of cores.
  bool foreseen = true;             ///< Its forecast is more than its own time, from which a trend starts.
  // Against the baseline:
  std::optional<double> speed_up{};
  std::optional<double> efficiency{};
  std::optional<double> serial_fraction{};

  /// A figure that follows from its time, with no more digits than an extrapolated one supports.
  [[nodiscard]] std::optional<double> shown(std::optional<double> figure) const {
    return extrapolated && figure && point.forecast ? point.forecast->estimate().rounded(*figure) : figure;
  }
  [[nodiscard]] int failed() const;
  [[nodiscard]] int flagged() const;
  /// Whether its time is that of flagged runs.
  [[nodiscard]] bool doubtful() const { return flagged() > 0 && flagged() + failed() == std::ssize(runs); }
  [[nodiscard]] std::string emulated() const;
  /// `measured`, `extrapolated`, `flagged`, `failed` or `pending`.
  [[nodiscard]] std::string_view status() const;
  [[nodiscard]] double node_hours() const { return seconds.value_or(0) * point.layout.nodes / 3600; }
  [[nodiscard]] double core_hours() const {
    return seconds.value_or(0) * static_cast<double>(point.layout.cores()) / 3600;
  }
};

struct Summary {
  std::vector<Row> rows;  ///< By rising cores.
  std::optional<Layout> baseline;
  Model model;
  std::vector<std::string> problems;  ///< Failures, flags and whatever else lessens the trust in it.
  std::string doubt;                  ///< Of the extrapolation, if there is cause.

  [[nodiscard]] int failed() const;
  [[nodiscard]] int pending() const;
};

Summary summarize(const Study& study, const Runs& runs);

Json summary_json(const Study& study, const Summary& summary);

// A study's summary for people, and for other programs.

std::string summary_text(const Study& study, const Summary& summary);

struct Export {
  std::string_view file_name;
  std::string (*text)(const Summary&);
};

std::vector<Export> exports();

}  // namespace halocline::drivers::study
