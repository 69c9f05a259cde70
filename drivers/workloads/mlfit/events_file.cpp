#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/bytes.hpp>
#include <halocline/base/files.hpp>
#include <halocline/base/json_output.hpp>
#include <halocline/base/npy.hpp>
#include <halocline/base/refusal.hpp>
#include <halocline/base/text.hpp>
#include <halocline/solvers/likelihood/truth.hpp>

#include "files.hpp"
#include "formats/columns.hpp"
#include "formats/csv.hpp"
#include "workloads/execution.hpp"

namespace halocline::drivers::mlfit {
namespace {

using likelihood::Sample;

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

/// ROOT's format needs a library as large as all of ours, and uproot reads it well.
void refuse_root_file(const std::string& path, const NamedModel& model, const std::vector<std::string>& columns) {
  if (!lower_case(path).ends_with(".root")) return;
  reject(
      "{0}: the program reads no ROOT files. Fit its tree or its histogram from Python:\n\n"
      "    import halocline, uproot\n"
      "    data = uproot.open({1})[\"NAME\"]  # a tree with {3}, or a histogram\n"
      "    fit = halocline.fit({2}, data)\n"
      "    print(fit.values, fit.errors)\n",
      path, Json(path).dump(), Json(model.path).dump(), joined(columns, ", "));
}

/// Rank 0 reads, and every rank gets all rows.
Sample read_sample(const Context& context, const likelihood::Team& team, const likelihood::Deal& deal,
                   const NamedModel& model, const Source& source, std::size_t index) {
  const std::string& path = source.paths[index];
  std::vector<std::string> names = model.samples[index].observables;
  refuse_root_file(path, model, names);
  if (!source.last_column.name.empty()) names.push_back(source.last_column.name);
  std::unique_ptr<ColumnReader> reader;
  const auto next_rows = [&] {
    const bool first = !reader;
    if (first) reader = open_columns(path, names, {source.decimal_mark, "--decimal"});
    const Batch batch = reader->next();
    refuse_if(first && batch.empty(), path + ": there are no rows under the header");
    std::vector<double> rows(batch.empty() ? 0 : batch.size() * batch[0].size());
    for (std::size_t column = 0; column < batch.size(); ++column) {
      for (std::size_t row = 0; row < batch[0].size(); ++row) rows[row * batch.size() + column] = batch[column][row];
    }
    return rows;
  };
  likelihood::Collector collector(model.samples[index], deal, path, source.last_column);
  for (std::vector<double> rows; !(rows = context.from_root(next_rows)).empty();) collector.add(rows);
  return collector.sample(team);
}

}  // namespace

Dataset read_data(const Context& context, const NamedModel& model, const Source& source) {
  const likelihood::Team team(space_of(context.backend), *context.world);
  std::vector<Sample> samples;
  for (std::size_t i = 0; i < source.paths.size(); ++i)
    samples.push_back(read_sample(context, team, team.deal(), model, source, i));
  return Dataset::observed(model, std::move(samples));
}

std::vector<likelihood::SampleSize> measure_samples(const NamedModel& model, const Source& source) {
  std::vector<likelihood::SampleSize> sizes;
  for (std::size_t i = 0; i < source.paths.size(); ++i) {
    const Sample sample = read_sample({}, {}, {.rank = -1}, model, source, i);  // which keeps no event
    sizes.push_back(sample.histogram ? likelihood::SampleSize{.bins = sample.histogram->size()}
                                     : likelihood::SampleSize{.events = sample.census.events});
  }
  if (!sizes.empty()) return sizes;
  const likelihood::Truth truth(model, static_cast<double>(source.events));
  for (const double events : truth.mean_events()) sizes.push_back({.events = std::llround(events)});
  return sizes;
}

bool holds_generated_events(const std::filesystem::path& path) {
  const std::string start = read_bytes(path, 1 << 16);
  const std::vector<std::string_view> lines = split_at(start, '\n');
  if (is_npy(path)) return start.find("{'descr'") == 10 && start.find(marked_end) < start.find('\n', 10);
  const std::string_view first = lines.size() > 1 ? split_at(lines[1], ',')[0] : "";
  return first == fmt::format(marked_number, parse_finite(first).value_or(0));
}

void save_events(const Context& context, const Dataset& data, const std::string& path) {
  const Sample& sample = data.samples[0];
  const std::vector<std::string>& names = data.model.samples[0].observables;
  const Communicator& world = *context.world;
  const bool as_npy = lower_case(path).ends_with(".npy");
  std::optional<PendingFile> file;
  context.do_on_root(
      [&] { file.emplace(path).write(as_npy ? npy_header_of(sample) : csv_row({names.begin(), names.end()})); });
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
