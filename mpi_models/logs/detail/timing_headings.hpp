#pragma once

// What the columns of a user's table of timings hold, by their headings.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <halocline/base/tables/table.hpp>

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

}  // namespace halocline::logs
