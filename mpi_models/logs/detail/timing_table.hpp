#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <halocline/base/tables/table.hpp>

// What the columns and the rows of a user's table of timings hold.

namespace halocline::logs {

enum class Role : std::uint8_t { layout, nodes, ranks_per_node, ranks, threads, cores_per_node, cores, size };

constexpr bool is_count(Role role) { return role > Role::layout && role < Role::size; }

std::optional<Role> role_of(const std::string& text);
bool names_a_time(const std::string& text);

/// The one column with the runs' times, or several that are repeats. Throws InputError where that is unclear.
std::vector<std::size_t> time_columns(const Table& table);

struct TimeUnit {
  double seconds = 1;
  bool clock = false;  ///< The heading has a form such as hh:mm, with no seconds. `seconds` is its first field.
};

/// By the column's heading, or as `given` by --time-unit. Throws InputError where they disagree or leave it open.
TimeUnit time_unit_of(const Table& table, std::size_t column, const std::string& given);

/// Leaves the rows of a table of timings that are runs that have ended, and says of each whether it failed. The others
/// are jobs that wait, still run or never began, and the steps of jobs. Throws InputError for a row that could be
/// either.
std::vector<bool> keep_ended_runs(Table& table);

}  // namespace halocline::logs
