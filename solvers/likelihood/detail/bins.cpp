#include "bins.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/ranges.h>

#include <halocline/base/refusal.hpp>
#include <halocline/base/statistics.hpp>

namespace halocline::likelihood {
namespace {

/// How far, in bins, rounding may have moved a number that was printed.
constexpr double bin_slack = 0.1;

bool is_count(double number) { return number >= 0 && number == std::floor(number); }

Values distinct_values(std::span<const double> rows, std::size_t stride, std::size_t column) {
  Values values;
  for (std::size_t at = column; at < rows.size(); at += stride) values.push_back(rows[at]);
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

/// How many evenly spaced points reach from the first value to the last, if the values are all among those.
std::optional<double> lattice_points(const Values& values) {
  Values gaps;
  for (std::size_t i = 1; i < values.size(); ++i) gaps.push_back(values[i] - values[i - 1]);
  if (gaps.empty()) return 1;
  const double usual = median(gaps);
  double points = 1;
  for (const double gap : gaps) {
    const double steps = std::round(gap / usual);
    if (steps < 1 || std::abs(gap / usual - steps) > 2 * bin_slack) return std::nullopt;
    points += steps;
  }
  return points;
}

/// Of even bins that fill the range, each with its value this far along it.
std::optional<Values> even_edges(const Values& values, Range range, double along) {
  const auto bins = static_cast<double>(values.size());
  Values edges;
  for (const double value : values) {
    const auto index = static_cast<double>(edges.size());
    if (std::abs((value - range.low) / (range.high - range.low) * bins - index - along) > bin_slack)
      return std::nullopt;
    edges.push_back(std::lerp(range.low, range.high, index / bins));
  }
  edges.push_back(range.high);
  return edges;
}

/// Of any bins that fill the range, and have these centres.
std::optional<Values> edges_around(const Values& centres, Range range) {
  Values edges{range.low};
  for (const double centre : centres) {
    if (!(centre > edges.back())) return std::nullopt;
    edges.push_back(2 * centre - edges.back());
  }
  if (std::abs(edges.back() - range.high) > bin_slack * (edges.back() - centres.back())) return std::nullopt;
  edges.back() = range.high;
  return edges;
}

/// Lower edges must show that a bin ends with the range, unless no value lies `beyond` it.
std::optional<Values> edges_for(Values values, Range range, double beyond) {
  if (auto edges = even_edges(values, range, 0.5)) return edges;
  const bool even = lattice_points(values) == static_cast<double>(values.size());
  const bool shows_end = values.size() > 1 && values.back() == range.high;
  if (shows_end) values.pop_back();
  if (!even && values[0] != range.low) return edges_around(values, range);
  if (!shows_end && std::isfinite(beyond) && beyond - range.high > bin_slack * (range.high - values.back()))
    return std::nullopt;
  if (even) return even_edges(values, range, 0);
  values.push_back(range.high);
  return values;
}

}  // namespace

bool has_whole_counts(std::span<const double> rows, std::size_t stride) {
  return std::ranges::all_of(distinct_values(rows, stride, stride - 1), is_count);
}

bool are_bins(const SampleModel& model, std::span<const double> rows) {
  constexpr std::size_t least_rows = 8;  // fewer may be regular by chance
  const std::size_t stride = model.observables.size() + 1;
  std::vector<std::span<const double>> points;
  for (std::size_t at = 0; at < rows.size(); at += stride) points.push_back(rows.subspan(at, stride - 1));
  double cells = 1;
  for (std::size_t axis = 0; axis + 1 < stride; ++axis) {
    const Values values = distinct_values(rows, stride, axis);
    const Range range = model.indexed.ranges[axis];
    const bool fill_range = edges_around(values, range) || (values[0] == range.low && has_whole_counts(rows, stride));
    cells *= fill_range ? static_cast<double>(values.size()) : lattice_points(values).value_or(HUGE_VAL);
  }
  if (points.size() < least_rows || cells > 2 * static_cast<double>(points.size())) return false;
  std::ranges::sort(points, std::ranges::lexicographical_compare);
  return std::ranges::adjacent_find(points, std::ranges::equal) == points.end();
}

Histogram histogram_of_rows(const SampleModel& model, std::span<const double> rows, std::span<const double> beyond,
                            const std::string& source) {
  const std::size_t stride = model.observables.size() + 1;
  Histogram histogram;
  std::vector<Values> positions;
  double size = 1;
  for (const std::string& name : model.observables) {
    const Range range = model.indexed.ranges[positions.size()];
    const Values& values = positions.emplace_back(distinct_values(rows, stride, positions.size()));
    const std::optional<Values> edges = edges_for(values, range, beyond[positions.size() - 1]);
    if (!edges) {
      reject(
          "{}: its {} bins of '{}', from {} to {}, do not fill the model's range [{}, {}]. Give each bin's centre or "
          "lower edge, list the empty bins too, and let the range end on edges",
          source, values.size(), name, values.front(), values.back(), range.low, range.high);
    }
    histogram.edges.push_back(*edges);
    size *= static_cast<double>(edges->size() - 1);
  }
  const std::size_t row_count = rows.size() / stride;
  refuse_if(size > static_cast<double>(row_count), "{}: it has {} rows, for {} bins; list the empty bins too", source,
            row_count, size);

  histogram.counts.assign(histogram.size(), NAN);
  for (; !rows.empty(); rows = rows.subspan(stride)) {
    Index bin = 0;
    for (std::size_t axis = 0; axis < positions.size() && bin >= 0; ++axis) {
      const Index index = std::ranges::lower_bound(positions[axis], rows[axis]) - positions[axis].begin();
      bin = index < histogram.bins(axis) ? bin * histogram.bins(axis) + index : -1;
    }
    if (bin < 0) continue;
    const double count = rows[stride - 1];
    if (!std::isnan(std::exchange(histogram.counts[bin], count)) || count < 0) {
      reject("{}: the bin at {} {}", source, describe_point(model, rows),
             count < 0 ? fmt::format("has a count of {}", count) : "is given twice");
    }
  }
  refuse_if(std::ranges::any_of(histogram.counts, [](double count) { return std::isnan(count); }),
            "{}: some bins have no row; list the empty bins too", source);
  return histogram;
}

void check_histogram(const SampleModel& model, const Histogram& histogram, const std::string& source) {
  refuse_if(histogram.edges.size() != model.observables.size(), "{}: the histogram has {} axes, for {} observable(s)",
            source, histogram.edges.size(), model.observables.size());
  for (const Values& edges : histogram.edges) {
    refuse_if(edges.size() < 2 || std::ranges::adjacent_find(edges, std::not_fn(std::less{})) != edges.end(),
              "{}: a histogram's edges must rise", source);
  }
  refuse_if(std::ssize(histogram.counts) != histogram.size(), "{}: the histogram has {} counts, for {} bins", source,
            histogram.counts.size(), histogram.size());
  for (const double count : histogram.counts)
    refuse_if(!(count >= 0) || std::isinf(count), "{}: a bin cannot have a count of {}", source, count);
}

std::pair<Histogram, double> cut_to_ranges(const SampleModel& model, const Histogram& whole,
                                           const std::string& source) {
  Histogram inside;
  std::vector<std::pair<Index, Index>> kept;
  for (const Values& edges : whole.edges) {
    const Range range = model.indexed.ranges[kept.size()];
    const auto edge_at = [&](double end) {
      const auto nearest = std::ranges::min_element(edges, {}, [&](double edge) { return std::abs(edge - end); });
      const double width = std::abs(*nearest - nearest[nearest == edges.begin() ? 1 : -1]);
      refuse_if(!(std::abs(*nearest - end) <= 1e-3 * width),
                "{}: the range of '{}' must end on edges of the histogram; the nearest to {} is {}", source,
                model.observables[inside.edges.size()], end, *nearest);
      return nearest - edges.begin();
    };
    const auto [first, last] = kept.emplace_back(edge_at(range.low), edge_at(range.high));
    Values& own = inside.edges.emplace_back(edges.begin() + first, edges.begin() + last + 1);
    own.front() = range.low;
    own.back() = range.high;
  }
  double dropped = 0;
  const auto holds = [](const auto& bins, Index index) { return bins.first <= index && index < bins.second; };
  for (Index bin = 0; bin < whole.size(); ++bin) {
    if (std::ranges::equal(kept, whole.indices(bin), holds)) {
      inside.counts.push_back(whole.counts[bin]);
    } else {
      dropped += whole.counts[bin];
    }
  }
  return {inside, dropped};
}

Sample sample_of(const Histogram& histogram, double dropped, const std::string& source) {
  const double total = std::accumulate(histogram.counts.begin(), histogram.counts.end(), 0.0);
  refuse_if(!(total > 0 && total < 1e18), "{}: the counts in the model's ranges add up to {}", source, total);
  Sample sample{.histogram = histogram, .census = Census::of_count(total)};
  sample.census.dropped = std::llround(dropped);
  if (dropped > 0)
    sample.warnings.push_back(
        fmt::format("{}: {} of {} events lie outside the ranges, and are dropped", source, dropped, total + dropped));
  if (!std::ranges::all_of(histogram.counts, is_count)) {
    sample.warnings.push_back(
        fmt::format("{}: some counts are not whole; the errors hold only if each count is its own variance", source));
  }
  return sample;
}

std::string describe_point(const SampleModel& model, std::span<const double> point) {
  std::vector<std::string> coordinates;
  for (const std::string& name : model.observables)
    coordinates.push_back(fmt::format("{} = {}", name, point[coordinates.size()]));
  return joined(coordinates, ", ");
}

}  // namespace halocline::likelihood
