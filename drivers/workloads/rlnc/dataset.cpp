#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include <fmt/ranges.h>

#include <halocline/base/tables/column_names.hpp>
#include <halocline/base/tables/dates.hpp>
#include <halocline/base/text.hpp>
#include <halocline/kernels/perceptron/random.hpp>

#include "files.hpp"
#include "workloads/options.hpp"

namespace halocline::drivers::rlnc {
namespace {

std::set<std::size_t> find_listed(const TableStream& stream, const std::vector<std::string>& lists) {
  const ColumnIndex index(stream.table().header.cells);
  std::set<std::string> names;
  for (const std::string& list : lists) {
    for (const std::string_view name :
         index.named(list).empty() ? split_at(list, ',') : std::vector{std::string_view(list)})
      names.emplace(trim(name));
  }
  const std::vector<std::size_t> columns = stream.find({names.begin(), names.end()});
  return {columns.begin(), columns.end()};
}

/// By the first rows. It is numbers if some cell is one, or if all are digits among signs, as 12% and $5 are: as
/// categories those would lose their order, unnoticed.
Column::Kind kind_of(const Table& table, std::size_t column) {
  std::vector<std::string_view> cells;
  for (const TableRow& row : table.rows) {
    if (!is_gap(row.cells[column])) cells.emplace_back(row.cells[column]);
  }
  const auto figures = [](std::string_view cell) {
    return !cell.starts_with('#') && std::ranges::any_of(cell, [](unsigned char c) { return std::isdigit(c) != 0; }) &&
           std::ranges::none_of(cell, [](unsigned char c) { return std::isalpha(c) != 0; });
  };
  if (std::ranges::any_of(cells, is_number)) return Column::Kind::numbers_with_gaps;
  if (2 * std::ranges::count_if(cells, is_date) > std::ssize(cells)) return Column::Kind::dates;
  return std::ranges::all_of(cells, figures) ? Column::Kind::numbers_with_gaps : Column::Kind::text;
}

/// Every named column that is not ignored, in the order of the names, so that the table's own cannot change a result.
/// The target is last.
Frame choose_columns(const Context& context, const TableStream& stream, const Source& source) {
  const Table& table = stream.table();
  const std::size_t target = stream.columns()[0];
  const std::set<std::size_t> ignored = find_listed(stream, source.ignored);
  const std::set<std::size_t> text = find_listed(stream, source.text);
  refuse_if(ignored.contains(target) || text.contains(target),
            "'{}' is the target, so --ignore and --text cannot name it", source.target);

  const auto name_at = [&](std::size_t index) { return std::string(column_name(table.header.cells[index])); };
  Frame frame;
  for (std::size_t index = 0; index < table.header.cells.size(); ++index) {
    if (index == target || ignored.contains(index)) continue;
    if (name_at(index).empty()) {
      if (!table.rows.empty() && !table.rows[0].cells[index].empty())
        context.note("left out, for lack of a name: column {}", index + 1);
      continue;
    }
    frame.push_back({name_at(index), text.contains(index) ? Column::Kind::text : kind_of(table, index), index,
                     "; --ignore leaves a column out, and --text takes it as categories"});
  }
  std::ranges::sort(frame, {}, [](const Column& column) { return std::pair(lower_case(column.name), column.name); });
  frame.push_back({name_at(target), Column::Kind::numbers_with_gaps, target});

  std::vector<std::string> names;
  for (const Column& column : frame) names.push_back(column.name);
  static_cast<void>(stream.find(names));  // another table can be matched only if no two are alike
  return frame;
}

/// Leaves out the rows without a target, and adds what is missing to `gaps`.
void settle_gaps(const Context& context, Frame& frame, const std::string& path, Json& gaps) {
  const std::vector<double> targets = frame.back().values;
  for (Column& column : frame) {
    for (std::size_t row = 0; const double value : std::exchange(column.values, {})) {
      if (!std::isnan(targets[row++])) column.values.push_back(value);
    }
  }
  const std::size_t left_out = targets.size() - frame.back().values.size();
  refuse_if(left_out == targets.size(), "{}: no row has a '{}'", path, frame.back().name);
  if (left_out > 0)
    context.note("{}: {} of {} rows have no '{}', and are left out", path, left_out, targets.size(), frame.back().name);
  gaps["rows_without_target"] = gaps["rows_without_target"].get<std::size_t>() + left_out;

  std::vector<std::string> filled;
  for (const Column& column : frame) {
    const Index count = std::ranges::count_if(column.values, [&](double value) {
      return column.categories.empty() ? std::isnan(value)
                                       : is_missing(column.categories[static_cast<std::size_t>(value)]);
    });
    if (count == 0 || count == std::ssize(column.values)) continue;
    gaps["filled"][column.name] = gaps["filled"].value(column.name, Index{0}) + count;
    filled.push_back(fmt::format("{} in {}", count, column.name));
  }
  if (!filled.empty()) context.note("{}: gaps are filled and marked: {}", path, fmt::join(filled, ", "));
}

/// Moves evenly spaced rows, the last of each stretch, to the result.
Frame hold_out(Frame& frame, double fraction) {
  const auto held_among = [fraction](std::size_t rows) { return std::floor(static_cast<double>(rows) * fraction); };
  Frame held;
  for (Column& column : frame) {
    const std::vector<double> all = std::exchange(column.values, {});
    held.push_back(column);
    for (std::size_t row = 0; row < all.size(); ++row)
      (held_among(row + 1) > held_among(row) ? held.back() : column).values.push_back(all[row]);
  }
  return held;
}

Frame friedman_rows(Index first, Index end, Index seed) {
  Frame frame;
  for (int i = 1; i <= perceptron::friedman_inputs; ++i) frame.push_back({fmt::format("x{}", i)});
  frame.push_back({"y"});
  for (Index row = first; row < end; ++row) {
    const auto values = perceptron::friedman_row(seed, row);
    for (std::size_t i = 0; i < values.size(); ++i) frame[i].values.push_back(values[i]);
  }
  return frame;
}

}  // namespace

Dataset read_dataset(const Context& context, const Source& source) {
  const DecimalMark mark{source.decimal_mark, "--decimal"};
  TableStream stream(source.path, {source.target});
  Frame train = read_frame(stream, choose_columns(context, stream, source), mark);
  const DateOrders dates = count_days(train, {}, source.path);
  Dataset dataset;
  settle_gaps(context, train, source.path, dataset.gaps);
  Frame test = hold_out(train, source.test_path.empty() ? source.holdout : 0);
  const Encoding& encoding = dataset.encoding = fit_encoding(context, train, dates, source.path);
  if (!source.test_path.empty()) {
    test = read_features(encoding, source.test_path, mark, true);
    settle_gaps(context, test, source.test_path, dataset.gaps);
  }
  dataset.train = encode(context, encoding, train, source.path);
  dataset.test = encode(context, encoding, test, source.test_path.empty() ? source.path : source.test_path);
  return dataset;
}

Dataset make_friedman(Index train_rows, Index test_rows, Index seed) {
  const Frame train = friedman_rows(0, train_rows, seed);
  const Encoding encoding = fit_encoding({}, train, {}, "");
  return {encoding, encode({}, encoding, train, ""),
          encode({}, encoding, friedman_rows(train_rows, train_rows + test_rows, seed), "")};
}

}  // namespace halocline::drivers::rlnc
