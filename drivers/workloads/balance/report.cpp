#include <fmt/format.h>

#include "balance.hpp"

namespace halocline::drivers::balance {

Report describe(const std::vector<chunks::Period>& periods) {
  Json rounds = Json::array();
  TextTable table("rrrrrrrl");
  table.add({"round", "iterations", "an iteration", "sigma", "delta", "then moves", "moved", "edges cut"});
  double seconds = 0;
  Index iterations = 0;
  for (const chunks::Period& period : periods) {
    const auto [sigma, delta] = spread_of(period.rank_seconds);
    Json cut = Json::object();
    std::vector<std::string> cut_texts;
    for (const Mechanism mechanism : all_mechanisms) {
      if (period.cut[mechanism] == 0) continue;
      cut[std::string(name_of(mechanism))] = period.cut[mechanism];
      cut_texts.push_back(fmt::format("{} {}", period.cut[mechanism], name_of(mechanism)));
    }
    table.add({std::to_string(rounds.size()), std::to_string(period.iterations),
               format_seconds(period.iteration_seconds), fmt::format("{:.3f}", sigma), fmt::format("{:.3f}", delta),
               std::to_string(period.moved.messages), format_bytes(static_cast<double>(period.moved.bytes)),
               joined(cut_texts, ", ")});
    rounds.push_back({{"iterations", period.iterations},
                      {"seconds_per_iteration", period.iteration_seconds},
                      {"sigma", sigma},
                      {"delta", delta},
                      {"edges_cut", cut},
                      {"moves", period.moved.messages},
                      {"bytes_moved", period.moved.bytes},
                      {"rank_seconds", period.rank_seconds},
                      {"rank_of_chunk", period.rank_of_chunk}});
    if (period.round_seconds) rounds.back()["round_seconds"] = *period.round_seconds;
    seconds += static_cast<double>(period.iterations) * period.iteration_seconds;
    iterations += period.iterations;
  }
  const double mean = iterations > 0 ? seconds / static_cast<double>(iterations) : 0;
  return {.json = {{"seconds_per_iteration", mean}, {"rounds", rounds}},
          .text = fmt::format("\n{}Without the moves, an iteration takes {} on average.\n", table.str(),
                              format_seconds(mean))};
}

}  // namespace halocline::drivers::balance
