#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/mpi_models/detail/files.hpp>
#include <halocline/mpi_models/detail/text.hpp>

#include "formats/csv.hpp"
#include "formats/npy.hpp"
#include "mlfit/sample.hpp"
#include "support/bytes.hpp"

namespace halocline::drivers::mlfit {
namespace {

std::string format_block(const likelihood::Events& events, Index block, bool as_npy) {
  std::vector<double> values;
  const Index first = block * likelihood::block_events;
  for (Index event = first; event < std::min(first + likelihood::block_events, events.count); ++event) {
    for (int column = 0; column < events.observables; ++column) values.push_back(events(event, column));
  }
  if (as_npy) return bytes_of(std::span<const double>(values));
  std::string text;
  for (auto row = values.begin(); row != values.end(); row += events.observables)
    fmt::format_to(std::back_inserter(text), "{}\n", fmt::join(row, row + events.observables, ","));
  return text;
}

}  // namespace

bool holds_generated_events(const std::filesystem::path& path, const std::vector<std::string>& observables) {
  const std::string start = detail::read_bytes(path, 1 << 16);
  if (is_npy(path)) {
    const NpyHeader header = parse_npy_header(start, path, NpyTypes::numbers_or_records);
    return header.shape.size() == 2 && start.starts_with(format_npy_header({header.shape[0], std::ssize(observables)}));
  }
  constexpr std::size_t unrounded_digits = 12;
  const std::string header = csv_row({observables.begin(), observables.end()});
  if (!start.starts_with(header)) return false;
  const std::string_view row = detail::split(std::string_view(start).substr(header.size()), '\n')[0];
  return std::ranges::all_of(detail::split(row, ','),
                             [](std::string_view cell) { return cell.empty() || cell.size() > unrounded_digits; });
}

void save_events(const Context& context, const Sample& sample, const std::string& path) {
  const Communicator& world = *context.world;
  const bool as_npy = detail::lower_case(path).ends_with(".npy");
  std::optional<detail::PendingFile> file;
  const auto on_root = [&](const auto& work) {
    world.agree([&] {
      if (context.speaks()) work();
    });
  };
  on_root([&] {
    file.emplace(path).write(as_npy ? format_npy_header({sample.census.events, sample.own.observables})
                                    : csv_row({sample.file.observables.begin(), sample.file.observables.end()}));
  });
  for (Index block = 0; block * likelihood::block_events * world.size() < sample.census.events; ++block) {
    const std::vector<std::string> blocks = world.all_gather(format_block(sample.own, block, as_npy));
    on_root([&] {
      for (const std::string& bytes : blocks) file->write(bytes);
    });
  }
  on_root([&] { file->commit(); });
}

}  // namespace halocline::drivers::mlfit
