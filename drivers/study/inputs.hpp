#pragma once

// A job is its command and the files that this names. Runs on other contents are runs of another job.

#include <filesystem>
#include <map>
#include <string>

#include "study/study.hpp"

namespace halocline::drivers::study {

/// Watches the files that a run's command names. Those that the run leaves as they were are its inputs.
class InputWatch {
 public:
  /// In the study's directory, just before the run starts in `folder`.
  InputWatch(const Study& study, const Point& point, const std::filesystem::path& folder);
  /// After it.
  [[nodiscard]] Fingerprints inputs() const;

 private:
  Fingerprints before_;
  /// By name: the file that the run sees, and when that was written.
  std::map<std::string, std::pair<std::filesystem::path, std::filesystem::file_time_type>> written_;
};

/// Throws InputError if a file that a stored run has read is no longer the same.
void check_inputs_unchanged(const Study& study, const Runs& runs);

/// Jobs that run side by side cannot check each other. This fails the runs that read other contents than the first.
void fail_runs_on_other_inputs(Runs& runs);

}  // namespace halocline::drivers::study
