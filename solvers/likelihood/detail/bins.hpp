#pragma once

// Histograms as people give them. `rows` have the observables and then a count, and lie in the model's ranges. All but
// the first two throw InputError, which names `source`.

#include <span>
#include <string>
#include <utility>

#include <halocline/solvers/likelihood/sample.hpp>

namespace halocline::likelihood {

/// Whether they lie so regularly that they cannot be events.
bool are_bins(const SampleModel& model, std::span<const double> rows);
bool has_whole_counts(std::span<const double> rows, std::size_t stride);

/// `beyond` has each observable's least value above its range, or infinity.
Histogram histogram_of_rows(const SampleModel& model, std::span<const double> rows, std::span<const double> beyond,
                            const std::string& source);

void check_histogram(const SampleModel& model, const Histogram& histogram, const std::string& source);
/// The bins in the ranges, and the sum of the other counts.
std::pair<Histogram, double> cut_to_ranges(const SampleModel& model, const Histogram& whole, const std::string& source);

Sample sample_of(const Histogram& histogram, double dropped, const std::string& source);

/// Such as "x = 1.5, y = 2".
std::string describe_point(const SampleModel& model, std::span<const double> point);

}  // namespace halocline::likelihood
