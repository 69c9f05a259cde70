#include "cli/advice_text.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/prediction_text.hpp"

namespace halocline::drivers {
namespace {

/// Of the cores' time, against the fewest cores that will do.
double efficiency(const Candidate& step, const Candidate& first) {
  const auto used = [](const Candidate& one) {
    return one.prediction.seconds * static_cast<double>(one.layout.cores());
  };
  return used(step) > 0 ? used(first) / used(step) : 1;
}

}  // namespace

const Candidate& choice_of(const Advice& advice) {
  return *std::ranges::min_element(advice.ranked, {},
                                   [](const Candidate& one) { return std::pair(!one.tied, one.layout.nodes); });
}

Json layout_json(const Candidate& candidate) {
  const auto [nodes, ranks, threads] = candidate.layout;
  return {{"nodes", nodes},
          {"ranks_per_node", ranks},
          {"threads", threads},
          {"predicted_seconds", candidate.prediction.seconds},
          {"range_seconds", range_json(candidate.prediction)}};
}

Report scaling_report(const Advice& advice) {
  Json steps = Json::array();
  TextTable table("rlrlrl");
  table.add({"cores", "layout", "predicted", "range", "efficiency", "limited by"});
  for (const Candidate& step : advice.scaling) {
    const double share = efficiency(step, advice.scaling.front());
    steps.push_back({{"cores", step.layout.cores()}, {"efficiency", share}, {"limit", limit_of(step.prediction)}});
    steps.back().update(layout_json(step));
    const Estimate estimate = estimate_of(step.prediction);
    table.add({std::to_string(step.layout.cores()), to_string(step.layout), estimate.time_text(), estimate.range_text(),
               estimate.percentage(share), std::string(limit_of(step.prediction))});
  }
  const std::int64_t paying = advice.scaling[advice.last_paying].layout.cores();
  const bool stops = advice.last_paying + 1 < advice.scaling.size();
  const std::string verdict =
      stops ? fmt::format("More cores stop paying after {}: doubling them then saves less than a quarter of the time.",
                          paying)
            : fmt::format("More cores still pay at {}, the most that were tried.", paying);
  return {.json = {{"scaling", steps}, {"stops_paying_after_cores", stops ? Json(paying) : Json()}},
          .text = advice.scaling.size() == 1 ? "" : fmt::format("\n{}{}\n", table.str(), verdict)};
}

Report left_out_report(const Advice& advice) {
  Json json = Json::array();
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const auto& [layout, reason] : advice.left_out) {
    json.push_back({{"layout", to_string(layout)}, {"reason", reason}});
    by_reason[reason].push_back(to_string(layout));
  }
  std::vector<std::string> items;
  for (const auto& [reason, layouts] : by_reason)
    items.push_back(fmt::format("{}: {}", fmt::join(layouts, ", "), reason));
  return {.json = json, .text = bullet_list("Left out:", items)};
}

std::string ranking_text(const Advice& advice, std::size_t most, int sockets_per_node) {
  std::vector<Layout> tied;
  for (const Candidate& candidate : advice.ranked) {
    if (candidate.tied) tied.push_back(candidate.layout);
  }
  const double best_seconds = advice.ranked[0].prediction.seconds;
  const auto shown = std::min(most, advice.ranked.size());
  TextTable table("llrlrrrlrl");
  table.add({"nodes x ranks x threads", "class", "simulated", "range", "slower", "imbalance", "communication",
             "limited by", "memory a node", ""});
  for (const Candidate& candidate : std::span(advice.ranked).first(shown)) {
    const Prediction& prediction = candidate.prediction;
    const Estimate estimate = estimate_of(prediction);
    const bool first = &candidate == advice.ranked.data() || best_seconds <= 0;
    table.add({to_string(candidate.layout) +
                   (has_rank_a_socket(candidate.layout, sockets_per_node) ? " (a rank a socket)" : ""),
               std::string(name_of(candidate.layout_class)), estimate.time_text(), estimate.range_text(),
               first ? "" : estimate.percentage(std::max(prediction.seconds / best_seconds - 1, 0.0)),
               estimate.percentage(prediction.imbalance), estimate.percentage(communication_share(prediction)),
               std::string(limit_of(prediction)), format_bytes(candidate.memory_bytes_per_node),
               candidate.tied && tied.size() > 1 ? "tied" : ""});
  }
  std::string text = table.str();
  if (shown < advice.ranked.size()) text += fmt::format("... and {} more\n", advice.ranked.size() - shown);
  if (tied.size() == 1) return text;
  const Layout smallest = choice_of(advice).layout;
  return text + fmt::format("The model cannot tell {} of them apart{}.\n", tied.size(),
                            smallest == tied[0]
                                ? ""
                                : fmt::format("; of those, {} takes the fewest nodes", to_string(smallest)));
}

Report assumptions_report(const Advice& advice, std::vector<std::string> limits) {
  constexpr std::size_t most_named = 3;
  std::vector<std::string> named = limits;
  std::vector<std::string> shown = std::move(limits);
  std::vector<std::string> others;
  for (const auto* candidates : {&advice.ranked, &advice.scaling}) {
    for (const Candidate& candidate : *candidates) {
      for (const Doubt& doubt : candidate.prediction.doubts) {
        if (std::ranges::count(named, doubt.assumption) + std::ranges::count(others, doubt.assumption) > 0) continue;
        const bool matters = &candidate == advice.ranked.data() && named.size() < most_named;
        (matters ? named : others).push_back(doubt.assumption);
        if (matters) shown.push_back(doubt_text(doubt));
      }
    }
  }
  return {.json = {{"assumptions", named}, {"minor_assumptions", others}}, .text = bullet_list("Assumed:", shown)};
}

}  // namespace halocline::drivers
