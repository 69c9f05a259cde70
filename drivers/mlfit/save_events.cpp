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
