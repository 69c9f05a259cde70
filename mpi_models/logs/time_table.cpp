#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
#include <halocline/base/tables/heading.hpp>
#include <halocline/base/tables/table.hpp>
#include <halocline/base/tables/units.hpp>
#include <halocline/base/text.hpp>
#include <halocline/mpi_models/logs/benchmarks.hpp>

#include "detail/log_lines.hpp"

namespace halocline::logs {
namespace {

using Cells = std::vector<std::string>;

bool is_size(const std::string& cell) {
  return Heading(cell).is("size msgsize length len n", "message msg payload buffer in of", bytes_in);
}

bool is_time(const std::string& cell) {
  return Heading(cell).is(
      "time t latency lat duration elapsed rtt",
      "avg average mean median p50 min max one way oneway half round trip roundtrip ping pong pingpong "
      "transfer measured in",
      seconds_in);
}

bool is_header(const Cells& cells) {
  return std::ranges::any_of(cells, is_size) && std::ranges::any_of(cells, is_time);
}

/// The one column that `fits`; of several, the one that is `preferred`.
template <class Fits, class Preferred>
std::size_t choose_column(const Table& table, Fits fits, Preferred preferred) {
  const Cells& names = table.header.cells;
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (fits(names[i])) found.push_back(i);
  }
  const auto is_preferred = [&](std::size_t i) { return preferred(Heading(names[i])); };
  if (std::ranges::any_of(found, is_preferred)) std::erase_if(found, std::not_fn(is_preferred));
  if (found.size() > 1)
    table.fail(table.header, found[1],
               fmt::format("'{}' could be meant just as well; rename or remove one", names[found[0]]));
  return found.front();
}

/// Drops the rows that their own text, or the title above them, gives to another benchmark.
void keep_ping_pong(Table& table) {
  const auto text_of = [](const TableRow& row) { return joined(row.cells, " "); };
  std::map<std::size_t, bool> look_alike_from{{0, names_look_alike(table.preamble)}};
  for (const TableRow& comment : table.comments) {
    if (is_header(comment.cells))
      table.fail(comment, 0, "a table with another header begins here; give each a file of its own");
    const bool look_alike = names_look_alike(text_of(comment));
    if (look_alike || Heading(text_of(comment)).has("pingpong pong latency"))
      look_alike_from[comment.line] = look_alike;
  }
  const auto labels = words_of("bw bibw bandwidth put get");
  const auto is_label = [&](const std::string& cell) { return std::ranges::count(labels, lower_case(cell)) > 0; };
  const std::size_t dropped = std::erase_if(table.rows, [&](const TableRow& row) {
    return std::prev(look_alike_from.upper_bound(row.line))->second || names_look_alike(text_of(row)) ||
           std::ranges::any_of(row.cells, is_label);
  });
  if (table.rows.empty()) {
    reject("{}:{}: {}", table.file_name, table.header.line,
           dropped > 0 ? "this table's title or labels name a benchmark that is not a ping-pong"
                       : "there are no rows under this header");
  }
}

/// Times without a unit are seconds only if as milliseconds, let alone anything less, one would beat any hardware.
bool must_be_seconds(const std::vector<double>& bytes, const std::vector<double>& times) {
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (times[i] * 1e-3 < 10e-9 + bytes[i] / 1e12) return true;
  }
  return false;
}

/// Whether the text stops in a time that lacks the decimals of all above it, and is far below their trend.
bool seems_cut_short(std::string_view text, const Table& table, std::size_t column, const std::vector<double>& bytes,
                     const std::vector<double>& times) {
  const std::string& last = table.rows.back().cells[column];
  const auto is_longer = [&](const TableRow& row) { return decimals(row.cells[column]) > decimals(last); };
  const std::size_t n = times.size();
  if (n < 3 || !text.ends_with(last) || !std::all_of(table.rows.begin(), table.rows.end() - 1, is_longer)) return false;
  const double slope = bytes[n - 2] > bytes[n - 3] ? (times[n - 2] - times[n - 3]) / (bytes[n - 2] - bytes[n - 3]) : 0;
  const double trend = times[n - 2] + std::max(slope, 0.0) * (bytes[n - 1] - bytes[n - 2]);
  return decimals(last) == 0 && times[n - 1] < trend / 4;
}

/// Two columns of bare numbers might as well be bandwidths, so they are read only if the user names a time unit.
Table find_time_table(std::string_view text, const std::string& file_name, const TableUnits& units) {
  if (auto table = find_table(text, file_name, is_header)) return std::move(*table);

  const auto starts_as_number = [](const std::string& cell) { return cell.find_first_of("0123456789") == 0; };
  const auto is_row = [&](const Cells& cells) {
    return cells.size() == 2 && std::ranges::all_of(cells, starts_as_number);
  };
  const auto sized = find_table(
      text, file_name, [](const Cells& cells) { return cells.size() > 1 && std::ranges::any_of(cells, is_size); });
  if (sized)
    reject("{}:{}: this header has no column of ping-pong times, such as 'time (us)'", file_name, sized->header.line);
  auto bare = find_table(text, file_name, is_row);
  if (!bare)
    throw InputError(file_name +
                     ": found no osu_latency, IMB PingPong, NetPIPE or ib_send_lat output, and no table with a header "
                     "like size,time_us");
  if (units.time.empty()) {
    reject("{}:{}: these columns have no known header; if they are size and ping-pong time, give --time-unit",
           file_name, bare->header.line);
  }
  bare->rows.insert(bare->rows.begin(), bare->header);
  bare->header.cells = {"size", "time"};
  return std::move(*bare);
}

}  // namespace

PingPongData read_time_table(std::string_view text, const std::string& file_name, const TableUnits& units) {
  Table table = find_time_table(text, file_name, units);
  keep_ping_pong(table);
  const std::size_t size_column = choose_column(table, is_size, [](const Heading& name) { return !name.has("n"); });
  const std::size_t time_column =
      choose_column(table, is_time, [](const Heading& name) { return name.has("avg average mean median p50"); });
  const Heading size_name(table.header.cells[size_column]);
  const Heading time_name(table.header.cells[time_column]);

  const double size_unit = size_name.unit(bytes_in).value_or(bytes_in(units.size).value_or(1));
  DecimalMark mark;
  auto values = read_numbers(table, {{.index = size_column, .whole = size_unit == 1}, {.index = time_column}}, mark);
  std::vector<double>& bytes = values[0];
  const std::vector<double>& times = values[1];
  for (std::size_t i = 0; i < times.size(); ++i) {
    bytes[i] *= size_unit;
    if (bytes[i] < 0 || bytes[i] > 0x1p53)
      table.fail(table.rows[i], size_column, fmt::format("{} is not a size in bytes", bytes[i]));
    if (times[i] <= 0) table.fail(table.rows[i], time_column, fmt::format("{} is not a time above 0", times[i]));
  }

  PingPongData data{.summary = fmt::format("{} samples from columns '{}' and '{}'", times.size(),
                                           table.header.cells[size_column], table.header.cells[time_column])};
  if (seems_cut_short(text, table, time_column, bytes, times)) {
    table.fail(table.rows.back(), time_column,
               "the file seems cut short in this time; remove the row, or end it with a line break if it is whole");
  }
  std::optional<double> time_unit = time_name.unit(seconds_in);
  if (time_unit && !units.time.empty() && time_unit != seconds_in(units.time)) {
    data.warnings.push_back(
        fmt::format("{}:{}: the header's unit of time is used, not --time-unit", file_name, table.header.line));
  }
  if (!time_unit) time_unit = seconds_in(units.time);
  if (!time_unit && must_be_seconds(bytes, times)) {
    time_unit = 1;
    data.summary += ", in seconds, the only unit that is possible";
  }
  if (!time_unit)
    table.fail(table.header, time_column,
               "the times have no unit; give --time-unit s, ms, us or ns, or write it in the header, as in time_us");
  const bool round_trip = time_name.has("rtt round roundtrip") && !time_name.has("half");
  if (round_trip) data.summary += ", halved from round trips";

  for (std::size_t i = 0; i < times.size(); ++i)
    data.samples.push_back({std::llround(bytes[i]), times[i] * *time_unit / (round_trip ? 2 : 1)});
  return data;
}

}  // namespace halocline::logs
