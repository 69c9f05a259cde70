#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/tables/column_names.hpp>
#include <halocline/base/tables/dates.hpp>
#include <halocline/base/text.hpp>

#include "files.hpp"
#include "workloads/options.hpp"

namespace halocline::drivers::rlnc {
namespace {

constexpr std::size_t max_categories = 256;

bool is_constant(const Column& column) {
  const double first = column.values[0];
  return std::ranges::all_of(column.values,
                             [=](double value) { return std::isnan(first) ? std::isnan(value) : value == first; });
}

/// What stays the same when another program saves a category: True becomes TRUE, 3 becomes 3.0, and NA
/// nothing.
std::string gist_of(const std::string& category) {
  if (is_missing(category)) return "";
  const std::optional<double> number = parse_finite(category);
  return number ? fmt::format("{}", *number) : lower_case(category);
}

/// A gap is the category "". There is nothing if they are too many.
std::optional<Feature> fit_text(const Context& context, const Column& column, const std::string& path) {
  std::set<std::string> seen;
  for (const double place : column.values) {
    const std::string& category = column.categories[static_cast<std::size_t>(place)];
    seen.insert(is_missing(category) ? "" : category);
  }
  if (seen.size() > std::clamp<std::size_t>(column.values.size() / 2, 10, max_categories)) {
    context.warn(
        "{}: column {} ({}) is left out: it has {} different texts in {} training rows, such as '{:.40}', which is too "
        "many to encode",
        path, column.index + 1, column.name, seen.size(), column.values.size(), *seen.rbegin());
    return std::nullopt;
  }
  std::map<std::string, std::string> by_gist;
  for (const std::string& category : seen) {
    if (const auto [twin, fresh] = by_gist.try_emplace(gist_of(category), category); !fresh) {
      context.warn("{}: column {} ({}) has both '{:.40}' and '{:.40}', which count as different", path,
                   column.index + 1, column.name, twin->second, category);
      break;
    }
  }
  return Feature{.name = column.name, .categories = {seen.begin(), seen.end()}};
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

/// The same for numbers.
std::string encode_numbers(const Feature& feature, const Column& column, double* inputs, std::size_t stride) {
  for (std::size_t row = 0; row < column.values.size(); ++row)
    feature.encode(column.values[row], inputs + row * stride);
  const auto gaps = std::ranges::count_if(column.values, [](double value) { return std::isnan(value); });
  if (gaps == 0 || feature.marks_gaps) return "";
  return fmt::format("{} row(s) have no '{}', which every training row had; they get its mean", gaps, feature.name);
}

}  // namespace

DateOrders count_days(Frame& frame, const Encoding& known, const std::string& path) {
  DateOrders orders;
  for (Column& column : frame) {
    if (column.kind != Column::Kind::dates) continue;
    const auto feature = std::ranges::find(known.features, column.name, &Feature::name);
    const auto [days, order] = read_dates(std::exchange(column.categories, {}),
                                          feature == known.features.end() ? "" : feature->date_order.value_or(""),
                                          fmt::format("{}: column {} ({})", path, column.index + 1, column.name));
    for (double& value : column.values) value = days[static_cast<std::size_t>(value)];
    column.kind = Column::Kind::numbers_with_gaps;
    orders[column.name] = order;
  }
  return orders;
}

Encoding fit_encoding(const Context& context, const Frame& frame, const DateOrders& dates, const std::string& path) {
  refuse_if(is_constant(frame.back()), "{}: '{}' is {} in every training row, so there is nothing to learn", path,
            frame.back().name, frame.back().values[0]);
  Encoding encoding{.target = ensemble::feature_of(frame.back().name, frame.back().values)};
  std::vector<std::string> constant;
  std::vector<std::string> text;
  std::vector<std::string> days;
  for (const Column& column : std::span(frame).first(frame.size() - 1)) {
    if (is_constant(column)) {
      constant.push_back(column.name);
    } else if (column.kind == Column::Kind::text) {
      const std::optional<Feature> feature = fit_text(context, column, path);
      if (!feature) continue;
      encoding.features.push_back(*feature);
      text.push_back(fmt::format("{} ({} categories)", column.name, feature->inputs()));
    } else {
      Feature& feature = encoding.features.emplace_back(ensemble::feature_of(column.name, column.values));
      if (!dates.contains(column.name)) continue;
      feature.date_order = dates.at(column.name);
      days.push_back(column.name);
    }
  }
  refuse_if(encoding.features.empty(), "{}: no column but '{}' varies, so there is nothing to learn from", path,
            frame.back().name);
  if (!constant.empty()) context.note("left out, as constant: {}", fmt::join(constant, ", "));
  if (!text.empty()) context.note("one-hot encoded: {}", fmt::join(text, ", "));
  if (!days.empty()) context.note("dates, counted in days: {}", fmt::join(days, ", "));
  return encoding;
}

Frame read_features(const Encoding& encoding, const std::string& path, const DecimalMark& mark, bool needs_target) {
  Frame frame;
  using Kind = Column::Kind;
  for (const Feature& feature : encoding.features)
    frame.push_back({feature.name, feature.date_order           ? Kind::dates
                                   : feature.categories.empty() ? Kind::numbers_with_gaps
                                                                : Kind::text});
  if (needs_target) frame.push_back({encoding.target.name, Kind::numbers_with_gaps});
  std::vector<std::string> names;
  for (const Column& column : frame) names.push_back(column.name);

  TableStream stream(path, names);
  for (std::size_t i = 0; i < frame.size(); ++i) frame[i].index = stream.columns()[i];
  const std::vector<std::size_t> target = ColumnIndex(stream.table().header.cells).named(encoding.target.name);
  if (target.size() == 1 && std::ranges::count(stream.columns(), target[0]) == 0)
    frame.push_back({encoding.target.name, Kind::numbers_among_text, target[0]});
  frame = read_frame(stream, std::move(frame), mark);
  count_days(frame, encoding, path);
  return frame;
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
    const std::string remark =
        (feature.categories.empty() ? encode_numbers : encode_text)(feature, column, inputs, stride);
    if (!remark.empty()) context.warn("{}: {}", path, remark);
    inputs += feature.inputs();
  }
  if (const Feature& target = encoding.target; frame.back().name == target.name) {
    for (const double value : frame.back().values) examples.targets.push_back((value - target.mean) / target.spread);
  }
  return examples;
}

}  // namespace halocline::drivers::rlnc
