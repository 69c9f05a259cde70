#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include <halocline/base/tables/column_names.hpp>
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

/// Whether some cell is a number, or all are digits among signs, as 12%, $5 and dates are. As categories those would
/// lose their order, unnoticed.
bool meant_as_numbers(const Table& table, std::size_t column) {
  const auto figures = [column](const TableRow& row) {
    const std::string& cell = row.cells[column];
    return !cell.starts_with('#') && std::ranges::any_of(cell, [](unsigned char c) { return std::isdigit(c) != 0; }) &&
           std::ranges::none_of(cell, [](unsigned char c) { return std::isalpha(c) != 0; });
  };
  return std::ranges::any_of(table.rows, [column](const TableRow& row) { return is_number(row.cells[column]); }) ||
         std::ranges::all_of(table.rows, figures);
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
    const bool numbers = !text.contains(index) && meant_as_numbers(table, index);
    frame.push_back({name_at(index), numbers ? Column::Kind::numbers : Column::Kind::text, index,
                     numbers ? "; --ignore leaves a column out, and --text takes it as categories"
                             : "; --ignore leaves a column out"});
  }
  std::ranges::sort(frame, {}, [](const Column& column) { return std::pair(lower_case(column.name), column.name); });
  frame.push_back({name_at(target), Column::Kind::numbers, target});

  std::vector<std::string> names;
  for (const Column& column : frame) names.push_back(column.name);
  static_cast<void>(stream.find(names));  // another table can be matched only if no two are alike
  return frame;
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
  Frame test = hold_out(train, source.test_path.empty() ? source.holdout : 0);
  const Encoding encoding = fit_encoding(context, train, source.path);
  if (!source.test_path.empty()) test = read_features(encoding, source.test_path, mark, true);
  return {encoding, encode(context, encoding, train, source.path),
          encode(context, encoding, test, source.test_path.empty() ? source.path : source.test_path)};
}

Dataset make_friedman(Index train_rows, Index test_rows, Index seed) {
  const Frame train = friedman_rows(0, train_rows, seed);
  const Encoding encoding = fit_encoding({}, train, "");
  return {encoding, encode({}, encoding, train, ""),
          encode({}, encoding, friedman_rows(train_rows, train_rows + test_rows, seed), "")};
}

}  // namespace halocline::drivers::rlnc
