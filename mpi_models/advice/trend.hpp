#pragma once

// From a job's times on some numbers of cores, and nothing else, to its time on more.

#include <span>

namespace halocline {

struct Timed {
  double cores = 1;
  double work = 1;  ///< In any unit; the same throughout a strong study.
  double seconds = 0;
  double noise = 0;  ///< How far its repeats strayed, as a fraction.
};

/// How real applications go on. `bench-clusters` chooses these.
struct TrendRule {
  double growth = 1.4;       ///< Of the odds that a doubling of the cores is lost, from one doubling to the next.
  double least_loss = 0.01;  ///< Is added to the share of a doubling that was seen to be lost.
  // Standard deviations of the time's logarithm, for each doubling:
  double below = 0.085;
  double above = 0.13;
};

struct Trend {
  double seconds = 0;
  double low_seconds = 0;
  double high_seconds = 0;
};

/// The share of the last doubling of the cores that was lost: 0 if a core's time for a unit of work stayed the same,
/// and 1 if it doubled. `runs` are at least two, by rising cores.
double last_loss(std::span<const Timed> runs);

/// The time for `work` on more cores than any of `runs`. While the work stays the same, each doubling loses more than
/// the one before, though not twice as much, as it would by Amdahl's law. While it grows with the cores, each loses the
/// same.
Trend continue_trend(std::span<const Timed> runs, double cores, double work, const TrendRule& rule = {});

}  // namespace halocline
