#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/bytes.hpp>
#include <halocline/base/files.hpp>
#include <halocline/base/text.hpp>

#include "formats/csv.hpp"
#include "formats/npy.hpp"
#include "sample.hpp"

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

}  // namespace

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
  const auto on_root = [&](const auto& work) {
    world.agree([&] {
      if (context.speaks()) work();
    });
  };
  on_root([&] {
    file.emplace(path).write(as_npy ? npy_header_of(sample)
                                    : csv_row({sample.file.observables.begin(), sample.file.observables.end()}));
  });
  for (Index block = 0; block * likelihood::block_events * world.size() < sample.census.events; ++block) {
    const std::vector<std::string> blocks =
        world.all_gather(format_block(sample.own, block, as_npy, block == 0 && world.rank() == 0));
    on_root([&] {
      for (const std::string& bytes : blocks) file->write(bytes);
    });
  }
  on_root([&] { file->commit(); });
}

}  // namespace halocline::drivers::mlfit
