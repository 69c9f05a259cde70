#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/refusal.hpp>
#include <halocline/base/statistics.hpp>
#include <halocline/mpi_models/link_fit.hpp>

#include "detail/line_fit.hpp"

namespace halocline {
namespace {

constexpr std::size_t max_segments = 6;
constexpr std::size_t min_sizes = 3;

using Samples = std::span<const Sample>;

/// A way to cut the samples: each segment runs from one cut to the next.
struct Partition {
  std::vector<std::size_t> cuts{0};
  double total_error = std::numeric_limits<double>::infinity();
};

double segment_error(Samples samples, std::size_t begin, std::size_t end) {
  if (end < begin + min_sizes) return std::numeric_limits<double>::infinity();
  return detail::fit_line(samples.subspan(begin, end - begin)).total_error;
}

/// The best partition into 1, 2, ... segments with cuts at multiples of `stride`, by dynamic programming.
std::vector<Partition> best_partitions(Samples samples, std::size_t stride) {
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < samples.size(); place += stride) places.push_back(place);
  places.push_back(samples.size());

  // best[j][k] covers the samples before places[j] with k segments.
  std::vector best(places.size(), std::vector<Partition>(max_segments + 1));
  best[0][0].total_error = 0;
  for (std::size_t j = 1; j < places.size(); ++j) {
    for (std::size_t i = 0; i < j; ++i) {
      const double error = segment_error(samples, places[i], places[j]);
      for (std::size_t k = 1; k <= max_segments; ++k) {
        if (best[i][k - 1].total_error + error >= best[j][k].total_error) continue;
        best[j][k] = best[i][k - 1];
        best[j][k].cuts.push_back(places[j]);
        best[j][k].total_error += error;
      }
    }
  }
  std::erase_if(best.back(), [](const Partition& partition) { return std::isinf(partition.total_error); });
  return best.back();
}

/// Moves each cut to its best place nearby, in ever finer steps.
void polish(Partition& partition, Samples samples, std::size_t stride) {
  auto& cuts = partition.cuts;
  for (std::size_t step = stride; step > 1;) {
    step = (step + 1) / 2;
    for (std::size_t i = 1; i + 1 < cuts.size(); ++i) {
      const auto error_at = [&](std::size_t cut) {
        if (cut > cuts[i + 1]) return std::numeric_limits<double>::infinity();
        return segment_error(samples, cuts[i - 1], cut) + segment_error(samples, cut, cuts[i + 1]);
      };
      const std::size_t moved =
          std::ranges::min({cuts[i], cuts[i] - std::min(step, cuts[i]), cuts[i] + step}, {}, error_at);
      partition.total_error += error_at(moved) - error_at(cuts[i]);
      cuts[i] = moved;
    }
  }
}

/// Extra segments always lower the error a little, by following noise. The Bayesian information criterion for
/// Laplace errors says when they stop paying; a half per cent of mean error is kept in any case.
const Partition& simplest_adequate(const std::vector<Partition>& partitions, double sizes) {
  constexpr double always_worthwhile = 0.005;
  constexpr double rounding = 1e-4;
  const double least = std::ranges::min(partitions, {}, &Partition::total_error).total_error / sizes;
  return *std::ranges::min_element(partitions, {}, [&](const Partition& partition) {
    const double error = partition.total_error / sizes;
    if (error > least + always_worthwhile) return std::numeric_limits<double>::infinity();
    return 2 * sizes * std::log(error + rounding) + 3 * static_cast<double>(partition.cuts.size()) * std::log(sizes);
  });
}

Curve fit_between(Curve curve, std::span<const std::int64_t> breaks) {
  curve.segments = {Segment{}};
  for (const std::int64_t from_bytes : breaks) {
    if (from_bytes <= curve.segments.back().from_bytes)
      reject("breaks must be above 0 and rise, unlike {}", fmt::join(breaks, ","));
    curve.segments.push_back({.from_bytes = from_bytes});
  }
  for (std::size_t i = 0; i < curve.segments.size(); ++i) {
    Segment& segment = curve.segments[i];
    const Samples inside = samples_in(curve, i);
    if (inside.size() < 2) {
      reject("a line needs 2 message sizes, and the segment from {} bytes has {}; move the breaks", segment.from_bytes,
             inside.size());
    }
    const detail::Line line = detail::fit_line(inside);
    segment.beta = line.beta;
    segment.tau = line.tau;
  }
  return curve;
}

}  // namespace

const Segment& Curve::segment_for(std::int64_t bytes) const {
  if (segments.empty()) throw Error("a curve without segments cannot price a message");
  return *std::prev(std::ranges::upper_bound(segments.begin() + 1, segments.end(), bytes, {}, &Segment::from_bytes));
}

double Curve::seconds(std::int64_t bytes) const {
  const Segment& segment = segment_for(bytes);
  return segment.beta + static_cast<double>(bytes) * segment.tau;
}

double mean_error(const Curve& curve, Samples samples) {
  double total = 0;
  for (const auto& [bytes, seconds] : samples) total += std::abs(curve.seconds(bytes) - seconds) / seconds;
  return samples.empty() ? 0 : total / static_cast<double>(samples.size());
}

Samples samples_in(const Curve& curve, std::size_t segment) {
  const auto start_of = [&](std::size_t index) {
    if (index == curve.segments.size()) return curve.samples.end();
    return std::ranges::lower_bound(curve.samples, curve.segments[index].from_bytes, {}, &Sample::bytes);
  };
  return {start_of(segment), start_of(segment + 1)};
}

Curve medians_by_size(std::vector<Sample> samples) {
  for (const auto& [bytes, seconds] : samples) {
    if (bytes < 0 || !(seconds > 0) || !std::isfinite(seconds))
      reject("cannot fit a message of {} bytes that took {} seconds", bytes, seconds);
  }
  std::ranges::sort(samples, {}, &Sample::bytes);
  Curve curve;
  std::vector<double> noises;
  for (auto sample = samples.begin(); sample != samples.end();) {
    const std::int64_t bytes = sample->bytes;
    std::vector<double> times;
    for (; sample != samples.end() && sample->bytes == bytes; ++sample) times.push_back(sample->seconds);
    if (times.size() > 1) noises.push_back(relative_noise(times));
    curve.samples.push_back({bytes, median(std::move(times))});
  }
  if (!noises.empty()) curve.noise = median(noises);
  return curve;
}

Curve fit_curve(std::vector<Sample> samples) {
  Curve curve = medians_by_size(std::move(samples));
  const std::vector<Sample>& medians = curve.samples;
  const auto sizes = static_cast<double>(medians.size());
  if (medians.size() < min_sizes)
    reject("a fit needs at least {} message sizes, and there are {}", min_sizes, medians.size());

  // The search takes places^2 x sizes operations: it tries every place up to 200 sizes, and fewer beyond.
  const double places = std::max(std::sqrt(8e6 / sizes), 24.0);
  const auto stride = static_cast<std::size_t>(std::ceil(sizes / places));
  std::vector<Partition> partitions = best_partitions(medians, stride);
  for (Partition& partition : partitions) polish(partition, medians, stride);

  const auto& cuts = simplest_adequate(partitions, sizes).cuts;
  std::vector<std::int64_t> breaks;
  for (std::size_t i = 1; i + 1 < cuts.size(); ++i) breaks.push_back(medians[cuts[i]].bytes);
  return fit_between(std::move(curve), breaks);
}

Curve fit_curve(std::vector<Sample> samples, std::span<const std::int64_t> breaks) {
  return fit_between(medians_by_size(std::move(samples)), breaks);
}

}  // namespace halocline
