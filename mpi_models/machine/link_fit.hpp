#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace halocline {

/// The time that a message of some size took, one way.
struct Sample {
  std::int64_t bytes = 0;
  double seconds = 0;
};

/// From `from_bytes` on, n bytes take beta + n tau seconds.
struct Segment {
  std::int64_t from_bytes = 0;
  double beta = 0;
  double tau = 0;
};

/// Time against size for one mechanism, in straight pieces.
struct Curve {
  std::vector<Segment> segments;  ///< By rising `from_bytes`, the first from 0.
  std::vector<Sample> samples;    ///< The median at each size, by rising size; empty if typed by hand.
  double noise = 0;               ///< How far repeats of one size strayed from their median, as a fraction of it.

  [[nodiscard]] const Segment& segment_for(std::int64_t bytes) const;
  [[nodiscard]] double seconds(std::int64_t bytes) const;
};

/// The mean of |model - t| / t over `samples`; 0 if there are none.
double mean_error(const Curve& curve, std::span<const Sample> samples);

/// The curve's samples that lie in its `segment`-th piece.
std::span<const Sample> samples_in(const Curve& curve, std::size_t segment);

/// A curve that has its samples and noise, but no segments yet. Throws InputError for a time that is not above 0.
Curve medians_by_size(std::vector<Sample> samples);

/// Fits the median at each size, minimising mean relative error with beta and tau at least 0. Finds at most 6
/// segments of at least 3 sizes, no more than the samples justify. Throws InputError for fewer than 3 sizes.
Curve fit_curve(std::vector<Sample> samples);

/// The same with a new segment at each of `breaks`, which rise. Throws InputError if one has fewer than 2 sizes.
Curve fit_curve(std::vector<Sample> samples, std::span<const std::int64_t> breaks);

}  // namespace halocline
