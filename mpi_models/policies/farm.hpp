#pragma once

// Who takes which of some independent tasks. Rank 0 is the master.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <halocline/mpi_models/schedule.hpp>

namespace halocline {

enum class FarmPolicy : std::uint8_t {
  fixed,          ///< Named "static": an even run of consecutive tasks for each rank, dealt at the start.
  dynamic,        ///< In order, each to the rank that has just finished one.
  longest_first,  ///< The same, by falling cost.
};

std::string_view name_of(FarmPolicy policy);
/// Throws InputError for an unknown name.
FarmPolicy parse_farm_policy(std::string_view name);

struct FarmOptions {
  FarmPolicy policy = FarmPolicy::dynamic;
  /// For longest-first, one for each task, in any unit. Only their order counts.
  std::vector<double> costs{};
  /// A master without workers always does.
  bool master_works = true;
  /// The tasks call TaskFarm::progress now and then, so the master answers while it works. Otherwise each worker is
  /// given a task in reserve.
  bool polled = false;
};

/// The course of a farm whose messages take no time.
struct FarmCourse {
  double seconds = 0;
  std::vector<int> rank_of;  ///< By task.
};

/// Runs the policy on tasks that take so long. Throws InputError for options that do not fit them.
FarmCourse play_farm(std::span<const double> task_seconds, int ranks, const FarmOptions& options);

/// What a farm's tasks compute and carry.
struct FarmLoad {
  std::string kind;           ///< Of computation.
  std::vector<double> units;  ///< By task; they are also its work.
  double working_set_bytes = 0;
  std::int64_t task_bytes = 0;
  std::int64_t result_bytes = 0;
};

/// The same course as a schedule.
Schedule farm_schedule(const FarmLoad& load, int ranks, const FarmOptions& options);

}  // namespace halocline
