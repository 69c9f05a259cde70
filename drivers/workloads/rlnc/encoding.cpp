#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/tables/column_names.hpp>
#include <halocline/base/text.hpp>

#include "files.hpp"
#include "workloads/options.hpp"

namespace halocline::drivers::rlnc {
namespace {

constexpr std::size_t max_categories = 256;
bool is_constant(const Column& column) { return std::ranges::min(column.values) == std::ranges::max(column.values); }

/// What stays the same when another program saves a category: True becomes TRUE, and 3 becomes 3.0.
std::string gist_of(const std::string& category) {
  const std::optional<double> number = parse_finite(category);
  return number ? fmt::format("{}", *number) : lower_case(category);
}

Feature fit_text(const Context& context, const Column& column, const std::string& path) {
  std::set<std::string> seen;
  for (const double place : column.values) seen.insert(column.categories[static_cast<std::size_t>(place)]);
  if (seen.size() > std::clamp<std::size_t>(column.values.size() / 2, 10, max_categories)) {
    reject(
        "{}: column {} ({}) has {} different texts in {} training rows, such as '{:.40}', which is too many to "
        "encode; leave it out with --ignore, or turn it into numbers",
        path, column.index + 1, column.name, seen.size(), column.values.size(), *seen.begin());
  }
  std::map<std::string, std::string> by_gist;
  for (const std::string& category : seen) {
    if (const auto [twin, fresh] = by_gist.try_emplace(gist_of(category), category); !fresh) {
      context.warn("{}: column {} ({}) has both '{:.40}' and '{:.40}', which count as different", path,
                   column.index + 1, column.name, twin->second, category);
      break;
    }
  }
  return {.name = column.name, .categories = {seen.begin(), seen.end()}};
}

/// Writes to every `stride`-th value from `inputs` on. Returns a remark on unknown categories, if there are any.
std::string encode_text(const Feature& feature, const Column& column, double* inputs, std::size_t stride) {
  std::vector<std::ptrdiff_t> places;
  for (const std::string& category : column.categories) {
    auto found = std::ranges::find(feature.categories, category);
    if (found == feature.categories.end()) found = std::ranges::find(feature.categories, gist_of(category), gist_of);
    places.push_back(found - feature.categories.begin());
  }
  std::size_t unknown = 0;
  std::size_t example = 0;
  for (std::size_t row = 0; row < column.values.size(); ++row) {
    const auto category = static_cast<std::size_t>(column.values[row]);
    if (places[category] < feature.inputs()) {
      inputs[row * stride + places[category]] = 1;
    } else if (unknown++ == 0) {
      example = category;
    }
  }
  if (unknown == 0) return "";
  return fmt::format(
      "{} row(s) have a '{}' that no training row had, such as '{:.40}'; it counts as none of the others", unknown,
      feature.name, column.categories[example]);
}

}  // namespace

Encoding fit_encoding(const Context& context, const Frame& frame, const std::string& path) {
  refuse_if(is_constant(frame.back()), "{}: '{}' is {} in every training row, so there is nothing to learn", path,
            frame.back().name, frame.back().values[0]);
  Encoding encoding{.target = ensemble::feature_of(frame.back().name, frame.back().values)};
  std::vector<std::string> constant;
  std::vector<std::string> text;
  for (const Column& column : std::span(frame).first(frame.size() - 1)) {
    if (is_constant(column)) {
      constant.push_back(column.name);
    } else if (column.kind == Column::Kind::text) {
      encoding.features.push_back(fit_text(context, column, path));
      text.push_back(fmt::format("{} ({} categories)", column.name, encoding.features.back().inputs()));
    } else {
      encoding.features.push_back(ensemble::feature_of(column.name, column.values));
    }
  }
  refuse_if(encoding.features.empty(), "{}: no column but '{}' varies, so there is nothing to learn from", path,
            frame.back().name);
  if (!constant.empty()) context.note("left out, as constant: {}", fmt::join(constant, ", "));
  if (!text.empty()) context.note("one-hot encoded: {}", fmt::join(text, ", "));
  return encoding;
}

Frame read_features(const Encoding& encoding, const std::string& path, const DecimalMark& mark, bool needs_target) {
  Frame frame;
  for (const Feature& feature : encoding.features)
    frame.push_back({feature.name, feature.categories.empty() ? Column::Kind::numbers : Column::Kind::text});
  if (needs_target) frame.push_back({encoding.target.name});
  std::vector<std::string> names;
  for (const Column& column : frame) names.push_back(column.name);

  TableStream stream(path, names);
  for (std::size_t i = 0; i < frame.size(); ++i) frame[i].index = stream.columns()[i];
  const std::vector<std::size_t> target = ColumnIndex(stream.table().header.cells).named(encoding.target.name);
  if (target.size() == 1 && std::ranges::count(stream.columns(), target[0]) == 0)
    frame.push_back({encoding.target.name, Column::Kind::numbers_with_gaps, target[0]});
  return read_frame(stream, std::move(frame), mark);
}

Examples encode(const Context& context, const Encoding& encoding, const Frame& frame, const std::string& path) {
  const std::size_t rows = frame[0].values.size();
  const auto stride = static_cast<std::size_t>(encoding.inputs());
  Examples examples{.inputs = std::vector<double>(rows * stride)};
  if (rows == 0) return examples;
  double* inputs = examples.inputs.data();
  std::map<std::string_view, const Column*> columns;
  for (const Column& column : frame) columns.emplace(column.name, &column);
  for (const Feature& feature : encoding.features) {
    const Column& column = *columns.at(feature.name);
    if (feature.categories.empty()) {
      for (std::size_t row = 0; row < rows; ++row) inputs[row * stride] = feature.standardised(column.values[row]);
    } else if (const std::string remark = encode_text(feature, column, inputs, stride); !remark.empty()) {
      context.warn("{}: {}", path, remark);
    }
    inputs += feature.inputs();
  }
  if (const Feature& target = encoding.target; frame.back().name == target.name) {
    for (const double value : frame.back().values) examples.targets.push_back((value - target.mean) / target.spread);
  }
  return examples;
}

}  // namespace halocline::drivers::rlnc
