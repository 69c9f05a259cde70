#include <fmt/format.h>

#include "balance.hpp"

namespace halocline::drivers::balance {

void draw_figures(const JsonValue& result, report::Section& section) {
  constexpr std::size_t most_rows = 256;
  constexpr std::size_t most_columns = 200;
  const std::vector<JsonValue> rounds = result.at("rounds").items();
  const std::size_t chunks = rounds[0].at("rank_of_chunk").items().size();
  const std::size_t down = (chunks + most_rows - 1) / most_rows;
  const std::size_t across = (rounds.size() + most_columns - 1) / most_columns;
  std::vector<report::Numbers> owners;
  report::Series line{"", "line", report::series_colour(0)};
  std::int64_t moves = 0;
  for (std::size_t round = 0; round < rounds.size(); ++round) {
    if (round % across == 0) owners.push_back(rounds[round].at("rank_of_chunk").numbers(chunks));
    moves += rounds[round].at("moves").whole(0, 1 << 30);
    line.add(static_cast<double>(round), rounds[round].at("seconds_per_iteration").number(),
             fmt::format("sigma {:.3f}", rounds[round].number_or_nan("sigma")));
  }
  report::Raster raster{.x = {"round", "count"},
                        .y = {"chunk", "count"},
                        .value = {"rank", "count"},
                        .columns = owners.size(),
                        .x_step = static_cast<double>(across),
                        .y_step = static_cast<double>(down),
                        .square_cells = false};
  for (std::size_t chunk = 0; chunk < chunks; chunk += down) {
    for (const report::Numbers& column : owners) raster.values.push_back(column[chunk]);
  }
  report::Series dots = line;
  dots.mark = "dots";
  section.title = "Load balancing";
  section.findings.push_back(fmt::format("Balancing made {} among {} chunks; an iteration went from {} to {}.",
                                         counted(moves, "move"), chunks, format_seconds(line.y.front()),
                                         format_seconds(line.y.back())));
  section.figures = {{"Who owns each chunk", "Bands of one colour are neighbours that stay together.", raster},
                     {"Time an iteration", "Without the moves.",
                      report::Plot{{"round", "count"}, {{{"time", "s", false, true}, {line, dots}}}}}};
}

}  // namespace halocline::drivers::balance
