#pragma once

// One recording's messages, collectives and computation, sorted by the patterns that a description has.

#include <cmath>

#include <halocline/mpi_models/description.hpp>

#include "main_loop.hpp"
#include "process_grid.hpp"

namespace halocline::trace {

/// The same pattern has the same key at any number of ranks.
struct PatternKey {
  enum class Form : std::uint8_t { neighbours, all_pairs, star, scattered, collective };
  /// In place of axes, for groups that are no lines or planes of the grid.
  static constexpr Axes other_groups = axes_end;

  bool once = false;  ///< Outside the main loop.
  Form form{};
  op::Collective::Kind kind{};
  Axes axes = 0;  ///< That neighbours' messages cross, or that a group lies along; 0 for all ranks.

  friend auto operator<=>(const PatternKey&, const PatternKey&) = default;
};

struct Tally {
  std::vector<std::int64_t> sizes;  ///< Of each message or collective, rising.
  double each_time = 0;             ///< How many of them it takes for the pattern to happen once on all ranks.
  double members = 0;               ///< Of a group, on average.
  // Summed over its messages:
  double rounds = 0;      ///< Each has a share of the round that it leaves in, which ends when its sender receives.
  double overlapped = 0;  ///< And of the seconds that the sender computes meanwhile.
  double distance = 0;    ///< In ranks, times the bytes.
};

/// Seconds of one core.
struct Work {
  double mean = 0;
  double slowest = 0;  ///< What it takes with free communication.
};

struct Census {
  Decomposition grid;
  std::map<PatternKey, Tally> tallies{};
  double steps = 1;
  Work loop{};
  Work once{};
  double memory_bytes = 0;  ///< Of a rank, on average.
};

/// With what power of the ranks a figure above 0 grows; 0 between equal counts.
template <class Figure>
double power_between(const Census& small, const Census& large, const Figure& figure) {
  const double doublings = std::log2(static_cast<double>(large.grid.ranks()) / small.grid.ranks());
  return doublings > 0 ? std::log2(figure(large) / figure(small)) / doublings : 0;
}

/// Whether its ranks lost so much time to each other that only their processor time means anything.
bool shares_cores(const Recording& recording);

/// In a program that has no grid, ranks are neighbours on one only by chance, and their messages follow no pattern.
enum class Neighbours : std::uint8_t { of_the_grid, by_chance };

/// Without a loop, all counts as part of one.
Census take_census(const Recording& recording, const Decomposition& grid, const std::optional<MainLoop>& loop,
                   Neighbours neighbours);

/// Of the messages or their bytes, whichever is more.
double irregular_share_of(const Census& census);

/// In a line of two or three ranks, an all-to-all looks like an exchange with neighbours. Longer lines tell which it
/// is.
void settle_short_lines(std::span<Census> censuses);

}  // namespace halocline::trace
