#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
#include <halocline/base/tables/column_names.hpp>
#include <halocline/base/tables/heading.hpp>
#include <halocline/base/tables/text_file.hpp>
#include <halocline/base/tables/units.hpp>
#include <halocline/base/text.hpp>
#include <halocline/mpi_models/logs/timings.hpp>

#include "detail/timing_table.hpp"

namespace halocline::logs {
namespace {

using Cells = std::vector<std::string>;

/// A table's columns by what they hold, and its rows' numbers.
class Sheet {
 public:
  Sheet(const std::string& path, const TimingHints& hints) : hints_(hints), mark_{hints.decimal_mark, "--decimal"} {
    const auto is_header = [&](const Cells& cells) {
      const bool timed = hints.time_column.empty() ? std::ranges::any_of(cells, names_a_time)
                                                   : !ColumnIndex(cells).named(hints.time_column).empty();
      return timed &&
             std::ranges::any_of(cells, [](const auto& cell) { return role_of(cell) && role_of(cell) < Role::size; });
    };
    auto found = find_table(read_text(path), path, is_header);
    refuse_if(!found, "{}: found no header with {} and with layout, nodes, ranks, threads or cores", path,
              hints.time_column.empty() ? "a time (name its column with --time-column)"
                                        : fmt::format("'{}'", hints.time_column));
    table_ = std::move(*found);
    const std::string place = fmt::format("{}:{}", path, table_.header.line);
    refuse_if(table_.rows.empty(), place + ": there are no rows under this header");
    failed_ = keep_ended_runs(table_);
    refuse_if(table_.rows.empty(), place + ": none of the jobs under this header has run to an end");
    for (std::size_t column = 0; column < table_.header.cells.size(); ++column) {
      const auto role = role_of(table_.header.cells[column]);
      const auto is_empty = [&](const TableRow& row) { return row.cells[column].empty(); };
      if (role == Role::ranks && std::ranges::all_of(table_.rows, is_empty)) continue;  // as a job's NTasks is
      if (role && !columns_.emplace(*role, column).second) refuse_twin(columns_[*role], column);
    }
    for (const auto& [role, column] : columns_) {
      if (is_count(role)) counts_[role] = read_counts(column);
    }
  }

  [[nodiscard]] const Table& table() const { return table_; }
  [[nodiscard]] bool has(Role role) const { return columns_.contains(role); }
  [[nodiscard]] const std::string& cell(std::size_t row, Role role) const {
    return table_.rows[row].cells[columns_.at(role)];
  }
  [[nodiscard]] const std::string& heading(Role role) const { return table_.header.cells[columns_.at(role)]; }
  /// 0 if there is no such column.
  [[nodiscard]] Index count(std::size_t row, Role role) const {
    return has(role) ? static_cast<Index>(counts_.at(role)[row]) : 0;
  }
  [[noreturn]] void fail(std::size_t row, Role role, std::string_view complaint) const {
    table_.fail(table_.rows[row], columns_.at(role), complaint);
  }

  /// By column and row; several columns are repeats. NaN is an empty cell among those.
  std::vector<std::vector<double>> read_times() {
    std::vector<std::vector<double>> times;
    const std::vector<std::size_t> columns =
        hints_.time_column.empty() ? time_columns(table_)
                                   : find_columns(table_.header.cells, {hints_.time_column},
                                                  fmt::format("{}:{}", table_.file_name, table_.header.line));
    for (const std::size_t column : columns) times.push_back(read_seconds(column, columns.size() > 1 ? NAN : 0));
    return times;
  }

  /// Without a last row that is the sum of the others in each count and time, whatever it is called. Chance could
  /// make that so in a short table, so there it needs a name.
  [[nodiscard]] std::size_t runs(const std::vector<std::vector<double>>& times) const {
    const auto is_name = [](const std::string& cell) {
      return !cell.empty() && !is_number(cell) && !parse_duration(cell);
    };
    const std::size_t rows = table_.rows.size();
    const bool named = std::ranges::any_of(table_.rows.back().cells, is_name);
    const auto ends_in_sum = [](double tolerance) {
      return [=](const std::vector<double>& column) {
        return std::abs(std::reduce(column.begin(), column.end() - 1) - column.back()) <= tolerance * column.back();
      };
    };
    const bool sum = rows > (named ? 2 : 3) && !counts_.empty() && std::ranges::all_of(times, ends_in_sum(0.06)) &&
                     std::ranges::all_of(counts_, ends_in_sum(0), [](const auto& entry) { return entry.second; });
    return rows - (sum ? 1 : 0);
  }

  /// Extents count by their product.
  [[nodiscard]] double read_size(std::size_t row) const {
    const std::string& text = cell(row, Role::size);
    double size = parse_number(text, mark_.known.value_or('.')).value_or(0);
    if (const auto extents = parse_extents(text)) {
      size = 1;
      for (const Index extent : *extents) size *= static_cast<double>(extent);
    }
    if (size <= 0) fail(row, Role::size, fmt::format("'{:.40}' is not a size above 0", text));
    return size;
  }

 private:
  [[noreturn]] void refuse_twin(std::size_t first, std::size_t second) const {
    table_.fail(table_.header, second,
                fmt::format("'{}' could be meant just as well; rename or remove one", table_.header.cells[first]));
  }

  [[nodiscard]] std::vector<double> read_counts(std::size_t column) const {
    DecimalMark own;  // a count shows nothing of the times' decimal mark
    const auto is_rounded = [&](const TableRow& row) { return row.cells[column].ends_with('K'); };
    const std::string_view advice = std::ranges::any_of(table_.rows, is_rounded) ? "; give sacct --noconvert" : "";
    std::vector<double> counts = read_numbers(table_, {{.index = column, .whole = true, .advice = advice}}, own)[0];
    const auto bad = std::ranges::find_if(counts, [](double count) { return count < 1 || count > 1e9; });
    if (bad != counts.end()) table_.fail(table_.rows[bad - counts.begin()], column, "a count is from 1 to 1e9");
    return counts;
  }

  std::vector<double> read_seconds(std::size_t column, double if_empty) {
    const TimeUnit unit = time_unit_of(table_, column, hints_.time_unit);
    std::vector<double> seconds(table_.rows.size());
    Table numbers{.file_name = table_.file_name, .separator = table_.separator, .header = table_.header};
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < seconds.size(); ++row) {
      const std::string& text = table_.rows[row].cells[column];
      if (failed_[row] || text == "-" || Heading(text).is("failed fail timeout oom na nan n", "a")) continue;
      if (text.empty()) {
        seconds[row] = if_empty;
      } else if (const auto spelt = is_number(text) ? std::nullopt : parse_duration(text, unit.seconds); spelt >= 0) {
        seconds[row] = *spelt;
      } else if (unit.clock) {
        table_.fail(table_.rows[row], column, fmt::format("'{:.40}' does not have the form in the heading", text));
      } else {
        numbers.rows.push_back(table_.rows[row]);
        rows.push_back(row);
      }
    }
    const std::vector<double> values = read_numbers(numbers, {{.index = column}}, mark_)[0];
    for (std::size_t i = 0; i < rows.size(); ++i) {
      seconds[rows[i]] = values[i] * unit.seconds;
      if (seconds[rows[i]] < 1e-12 || seconds[rows[i]] > 1e12)
        table_.fail(numbers.rows[i], column, "a time is from 1e-12 to 1e12 s; leave the cell empty for a failed run");
    }
    return seconds;
  }

  const TimingHints& hints_;
  Table table_;
  std::vector<bool> failed_;
  DecimalMark mark_;
  std::map<Role, std::size_t> columns_;
  std::map<Role, std::vector<double>> counts_;
};

/// From whichever counts the table has; the rest follow, or are 1.
Layout layout_from_counts(const Sheet& sheet, std::size_t row, Index cores_per_node) {
  const auto count = [&](Role role) { return sheet.count(row, role); };
  const auto divide = [&](Role role, Index whole, Index by, std::string_view what) {
    if (whole % by != 0)
      sheet.fail(row, role, fmt::format("{} in all do not divide evenly among {} {}", whole, by, what));
    return whole / by;
  };
  const Index cores = count(Role::cores);
  Index nodes = count(Role::nodes);
  Index per_node = count(Role::ranks_per_node);
  Index ranks = sheet.has(Role::ranks) ? count(Role::ranks) : nodes * per_node;
  Index threads = count(Role::threads);
  if (sheet.has(Role::cores_per_node)) cores_per_node = count(Role::cores_per_node);
  if (threads == 0) threads = ranks > 0 && cores > 0 ? divide(Role::cores, cores, ranks, "ranks") : 1;
  if (ranks == 0 && cores > 0) ranks = divide(Role::cores, cores, threads, "threads");
  if (ranks == 0) {
    per_node = per_node > 0 ? per_node : nodes > 0 ? std::max<Index>(cores_per_node / threads, 1) : 1;
    ranks = std::max<Index>(nodes, 1) * per_node;
  }
  const Role total = sheet.has(Role::ranks) ? Role::ranks : Role::cores;
  if (nodes == 0 && per_node > 0) nodes = divide(total, ranks, per_node, "a node");
  if (nodes == 0) nodes = cores_per_node > 0 ? divide_up(ranks * threads, cores_per_node) : 1;
  if (per_node == 0) per_node = divide(total, ranks, nodes, "nodes; call the column ranks_per_node if it is that");
  if (nodes * per_node != ranks || (cores > 0 && cores != ranks * threads))
    sheet.fail(row, total, fmt::format("this does not agree with the layout {}x{}x{}", nodes, per_node, threads));
  return parse_layout(fmt::format("{}x{}x{}", nodes, per_node, threads));
}

Layout layout_of(const Sheet& sheet, std::size_t row, Index cores_per_node) {
  const std::string place = fmt::format("{}:{}: ", sheet.table().file_name, sheet.table().rows[row].line);
  try {
    return sheet.has(Role::layout) ? parse_layout(sheet.cell(row, Role::layout))
                                   : layout_from_counts(sheet, row, cores_per_node);
  } catch (const InputError& error) {
    throw InputError((std::string_view(error.what()).starts_with(place) ? "" : place) + error.what());
  }
}

/// The same ranks on more and more nodes may be so many on each, unless the heading says that they are all.
void refuse_count_of_a_node(const Sheet& sheet, const std::vector<Timing>& timings) {
  const auto is_spread = [&](const Timing& one) {
    return one.layout.cores() == timings[0].layout.cores() && one.layout.ranks() == timings[0].layout.ranks();
  };
  if (timings.size() < 2 || !std::ranges::all_of(timings, is_spread) || sheet.has(Role::layout) ||
      sheet.has(Role::ranks_per_node) || sheet.has(Role::cores_per_node) || !sheet.has(Role::nodes))
    return;
  for (const auto& [role, noun] : {std::pair(Role::ranks, "ranks"), {Role::cores, "cores"}}) {
    if (!sheet.has(role)) continue;
    if (Heading(sheet.heading(role)).has("total alloc alloccpus ncpus cpus ntasks np")) return;
    sheet.fail(0, role,
               fmt::format("it is the same on any number of nodes; call the column total_{0} or {0}_per_node", noun));
  }
}

std::string guess_in(const Sheet& sheet, Index cores_per_node) {
  if (sheet.has(Role::layout) || sheet.has(Role::ranks_per_node) || sheet.has(Role::cores_per_node) ||
      cores_per_node > 0)
    return "";
  if (!sheet.has(Role::nodes)) return "it has no column of nodes, so each run counts as one node";
  return sheet.has(Role::ranks) || sheet.has(Role::cores)
             ? ""
             : "it has no column of ranks, so each node counts as one rank";
}

}  // namespace

Timings read_timings(const std::string& path, const TimingHints& hints) {
  Sheet sheet(path, hints);
  const std::vector<std::vector<double>> times = sheet.read_times();
  std::vector<Timing> timings;
  std::map<std::string, std::size_t> places;
  for (std::size_t row = 0, runs = sheet.runs(times); row < runs; ++row) {
    const Layout layout = layout_of(sheet, row, hints.cores_per_node);
    const auto size = sheet.has(Role::size) ? std::optional(sheet.read_size(row)) : std::nullopt;
    const auto [place, fresh] = places.try_emplace(to_string(layout), timings.size());
    if (fresh) timings.push_back({layout, size, {}});
    Timing& timing = timings[place->second];
    if (size != (hints.one_size ? timings[0] : timing).size) {
      sheet.fail(row, Role::size,
                 hints.one_size ? "a strong study has one size; give each a table of its own, or give --weak"
                                : "this layout has another size above; give each study a table of its own");
    }
    for (const std::vector<double>& column : times) {
      if (!std::isnan(column[row])) timing.seconds.push_back(column[row]);
    }
    if (timing.seconds.empty()) timing.seconds.push_back(0);
  }
  refuse_count_of_a_node(sheet, timings);
  return {timings, times.size(), guess_in(sheet, hints.cores_per_node)};
}

}  // namespace halocline::logs
