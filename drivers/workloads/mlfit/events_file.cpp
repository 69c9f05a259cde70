#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/bytes.hpp>
#include <halocline/base/files.hpp>
#include <halocline/base/npy.hpp>
#include <halocline/base/refusal.hpp>
#include <halocline/base/text.hpp>

#include "files.hpp"
#include "formats/columns.hpp"
#include "formats/csv.hpp"
#include "workloads/execution.hpp"

namespace halocline::drivers::mlfit {
namespace {

// Measured events look just like generated ones, and only those may be replaced. So a file has a mark that changes
// nothing for any reader: its first number has needless digits, or its .npy header has no comma before the brace.
constexpr std::string_view marked_number = "{:.21e}";
constexpr std::string_view marked_end = ")}  ";

std::string npy_header_of(const Sample& sample) {
  std::string header = format_npy_header({sample.census.events, sample.own.observables});
  return header.replace(header.find("), }"), marked_end.size(), marked_end);
}

std::string format_block(const likelihood::Events& events, Index block, bool as_npy, bool marked) {
  std::vector<double> values;
  const Index first = block * likelihood::block_events;
  for (Index event = first; event < std::min(first + likelihood::block_events, events.count); ++event) {
    for (int column = 0; column < events.observables; ++column) values.push_back(events(event, column));
  }
  if (as_npy) return bytes_of(std::span<const double>(values));
  std::string text;
  for (auto row = values.begin(); row != values.end(); row += events.observables)
    fmt::format_to(std::back_inserter(text), "{}\n", fmt::join(row, row + events.observables, ","));
  if (marked && !values.empty()) text.replace(0, text.find_first_of(",\n"), fmt::format(marked_number, values[0]));
  return text;
}

/// Rank 0 reads, and every rank gets all rows.
void collect_rows(const Context& context, const NamedModel& model, const Source& source,
                  likelihood::Collector& collector) {
  std::vector<std::string> names = model.observables;
  if (!source.weight_column.empty()) names.push_back(source.weight_column);
  std::unique_ptr<ColumnReader> reader;
  const auto next_rows = [&] {
    const bool first = !reader;
    if (first) reader = open_columns(source.path, names, {source.decimal_mark, "--decimal"});
    const Batch batch = reader->next();
    refuse_if(first && batch.empty(), source.path + ": there are no rows under the header");
    std::vector<double> rows(batch.empty() ? 0 : batch.size() * batch[0].size());
    for (std::size_t column = 0; column < batch.size(); ++column) {
      for (std::size_t row = 0; row < batch[0].size(); ++row) rows[row * batch.size() + column] = batch[column][row];
    }
    return rows;
  };
  for (std::vector<double> rows; !(rows = context.from_root(next_rows)).empty();) collector.add(rows);
}

}  // namespace

Sample read_sample(const Context& context, const NamedModel& model, const Source& source) {
  likelihood::Collector collector(model, likelihood::deal_of(*context.world), source.path, source.weight_column);
  collect_rows(context, model, source, collector);
  return collector.sample(space_of(context.backend));
}

Index count_events(const NamedModel& model, const Source& source) {
  likelihood::Collector collector(model, {.rank = -1}, source.path, source.weight_column);  // which keeps none
  collect_rows({}, model, source, collector);
  return collector.census().events;
}

bool holds_generated_events(const std::filesystem::path& path) {
  const std::string start = read_bytes(path, 1 << 16);
  const std::vector<std::string_view> lines = split_at(start, '\n');
  if (is_npy(path)) return start.find("{'descr'") == 10 && start.find(marked_end) < start.find('\n', 10);
  const std::string_view first = lines.size() > 1 ? split_at(lines[1], ',')[0] : "";
  return first == fmt::format(marked_number, parse_finite(first).value_or(0));
}

void save_events(const Context& context, const Sample& sample, const std::string& path) {
  const Communicator& world = *context.world;
  const bool as_npy = lower_case(path).ends_with(".npy");
  std::optional<PendingFile> file;
  context.do_on_root([&] {
    file.emplace(path).write(as_npy ? npy_header_of(sample)
                                    : csv_row({sample.model.observables.begin(), sample.model.observables.end()}));
  });
  for (Index block = 0; block * likelihood::block_events * world.size() < sample.census.events; ++block) {
    const std::vector<std::string> blocks =
        world.all_gather(format_block(sample.own, block, as_npy, block == 0 && world.rank() == 0));
    context.do_on_root([&] {
      for (const std::string& bytes : blocks) file->write(bytes);
    });
  }
  context.do_on_root([&] { file->commit(); });
}

}  // namespace halocline::drivers::mlfit
