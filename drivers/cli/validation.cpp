#include "cli/validation.hpp"

#include <cmath>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/base/statistics.hpp>

#include "report/prediction_text.hpp"

namespace halocline::drivers {
namespace {

constexpr double longest_case_seconds = 20;

Layout layout_of(const Topology& topology) {
  const Node& fullest =
      *std::ranges::max_element(topology.nodes, {}, [](const Node& node) { return node.ranks.size(); });
  return {static_cast<int>(topology.nodes.size()), static_cast<int>(fullest.ranks.size()),
          std::ranges::max(topology.placement, {}, &Seat::threads).threads};
}

/// Throws InputError if the machine lacks a cost, or the case would take too long.
Json forecast(const Workload& workload, const Machine& machine, const Placement& placement) {
  const Schedule schedule = workload.plan(machine, placement, {}).schedule;
  const Prediction prediction = simulate(schedule, placement, machine);
  refuse_if(prediction.seconds > longest_case_seconds, "it would take {}", format_seconds(prediction.seconds));
  const auto homogeneous = homogeneous_seconds(schedule, placement, machine, {});
  return {{"predicted_seconds", prediction.seconds},
          {"range_seconds", range_json(prediction)},
          {"homogeneous_seconds", or_null(homogeneous)},
          {"communication_share", communication_share(prediction)},
          {"all_seconds", Json::array()}};
}

void add_errors(Json& one) {
  std::vector<double> times = one["all_seconds"];
  const double measured = median(times);
  for (double& time : times) time = std::abs(time / measured - 1);
  const auto error_of = [&](const Json& seconds) {
    return seconds.is_null() ? Json() : Json(seconds.get<double>() / measured - 1);
  };
  one.update({{"seconds", measured},
              {"spread", median(times)},
              {"error", error_of(one["predicted_seconds"])},
              {"homogeneous_error", error_of(one["homogeneous_seconds"])}});
}

Json statistics_of(const Json& cases) {
  const auto magnitudes = [&](const char* key) {
    std::vector<double> values;
    for (const Json& one : cases) {
      if (!one[key].is_null()) values.push_back(std::abs(one[key].get<double>()));
    }
    return values;
  };
  const auto share = [&](const auto& holds) {
    return static_cast<double>(std::ranges::count_if(cases, holds)) / static_cast<double>(cases.size());
  };
  const std::vector<double> homogeneous = magnitudes("homogeneous_error");
  std::vector<double> alone;
  for (const Json& one : cases) {
    if (one["layout"] == to_string(Layout{})) alone.push_back(one["error"]);
  }
  return {{"one_core_error", alone.empty() ? Json() : Json(median(alone))},
          {"median_error", median(magnitudes("error"))},
          {"worst_error", std::ranges::max(magnitudes("error"))},
          {"within_20_percent", share([](const Json& one) { return std::abs(one["error"].get<double>()) <= 0.2; })},
          {"within_range", share([](const Json& one) {
             return one["range_seconds"][0] <= one["seconds"] && one["seconds"] <= one["range_seconds"][1];
           })},
          {"median_spread", median(magnitudes("spread"))},
          {"homogeneous_median_error", homogeneous.empty() ? Json() : Json(median(homogeneous))}};
}

/// Wherever a case ran in several layouts of equally many cores: what it cost to take the one predicted fastest.
Json advice_of(const Json& cases) {
  std::map<std::pair<std::string, std::int64_t>, std::vector<Json>> choices;
  for (const Json& one : cases)
    choices[{one["case"], parse_layout(one["layout"].get<std::string>()).cores()}].push_back(one);
  Json advice = Json::array();
  for (const auto& [choice, among] : choices) {
    if (among.size() < 2) continue;
    const auto least = [&all = among](const char* key) {
      return std::ranges::min(all, {}, [&](const Json& one) { return one[key].get<double>(); });
    };
    const Json advised = least("predicted_seconds");
    const Json best = least("seconds");
    advice.push_back({{"case", choice.first},
                      {"advised", advised["layout"]},
                      {"best", best["layout"]},
                      {"loss", advised["seconds"].get<double>() / best["seconds"].get<double>() - 1}});
  }
  return advice;
}

std::string case_table(const Json& cases) {
  const auto signed_percentage = [](const Json& error) {
    return error.is_null() ? "-" : fmt::format("{:+.1f} %", 100 * error.get<double>());
  };
  TextTable table("llrrrlrrr");
  table.add({"case", "layout", "measured", "spread", "predicted", "range", "error", "homogeneous", "communication"});
  std::string previous;
  for (const Json& one : cases) {
    const std::string name = one["case"];
    const Estimate estimate{one["predicted_seconds"], one["range_seconds"][0], one["range_seconds"][1]};
    table.add({std::exchange(previous, name) == name ? "" : name,
               one["layout"].get<std::string>() + (one.contains("emulated") ? " (emulated)" : ""),
               format_seconds(one["seconds"]), format_percentage(one["spread"]), estimate.time_text(),
               estimate.range_text(), signed_percentage(one["error"]), signed_percentage(one["homogeneous_error"]),
               format_percentage(one["communication_share"])});
  }
  return table.str();
}

std::string summary_text(const Json& json) {
  TextTable table("ll");
  table.add({"cases", fmt::format("{}, each the median of {} run(s)", json["cases"].size(),
                                  json["cases"][0]["all_seconds"].size())});
  table.add({"median error", format_percentage(json["median_error"])});
  table.add({"worst error", format_percentage(json["worst_error"])});
  table.add({"within 20 %", format_percentage(json["within_20_percent"]) + " of the cases"});
  table.add({"within their range", format_percentage(json["within_range"]) + " of the cases"});
  table.add({"median spread of the repeats", format_percentage(json["median_spread"])});
  if (const Json& error = json["homogeneous_median_error"]; !error.is_null())
    table.add({"homogeneous model's median error", format_percentage(error)});
  if (const Json& drift = json["one_core_error"]; !drift.is_null()) {
    table.add({"median signed error on one core",
               fmt::format("{:+.1f} %{}", 100 * drift.get<double>(),
                           std::abs(drift.get<double>()) > 0.1
                               ? ": the cores' speed differs from the file's; probe again, for longer"
                               : "")});
  }
  if (const Json& advice = json["advice"]; !advice.empty()) {
    const Json worst = *std::ranges::max_element(advice, {}, [](const Json& one) { return one["loss"].get<double>(); });
    const auto good = std::ranges::count_if(advice, [](const Json& one) { return one["loss"] <= 0.1; });
    table.add({"advised layout within 10 % of the best", fmt::format("{} of {} times", good, advice.size())});
    table.add({"its largest loss",
               fmt::format("{}, in {}", format_percentage(worst["loss"]), worst["case"].get<std::string>())});
  }
  return table.str();
}

}  // namespace

Validation validate_here(const Context& context, const Machine& machine, const std::vector<std::string>& workloads,
                         int repeats) {
  const Communicator& world = *context.world;
  const Topology& topology = world.topology();
  const Context quiet{.backend = context.backend, .world = &world, .quiet = true};
  Validation validation;
  std::vector<std::unique_ptr<Workload>> runs;
  for (const auto& kind : make_workloads_that_are<Runnable>()) {
    if (!workloads.empty() && std::ranges::count(workloads, kind->name()) == 0) continue;
    const std::vector<Arguments> cases = kind->as<Runnable>()->validation_cases();
    if (!workloads.empty() && cases.empty()) {
      validation.skipped.push_back({{"case", kind->name()},
                                    {"layout", to_string(layout_of(topology))},
                                    {"reason", fmt::format("validate has no cases of '{}'", kind->name())}});
    }
    for (const Arguments& arguments : cases) {
      std::unique_ptr<Workload> workload = make_workload(kind->name(), arguments);
      Json one{{"case", fmt::format("{} {}", workload->name(), fmt::join(arguments, " "))},
               {"layout", to_string(layout_of(topology))}};
      if (!topology.emulated.empty()) one["emulated"] = topology.emulated;
      workload->load(quiet);
      try {
        one.update(Json::parse(world.on_root([&] { return forecast(*workload, machine, topology.placement).dump(); })));
        validation.cases.push_back(one);
        runs.push_back(std::move(workload));
      } catch (const InputError& error) {
        one["reason"] = error.what();
        validation.skipped.push_back(one);
      }
    }
  }
  // Cases take turns, so that a slow spell of the machine touches each a little.
  for (int round = 1; round <= repeats && !runs.empty(); ++round) {
    context.note("running {} cases, round {} of {}", runs.size(), round, repeats);
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const Outcome outcome = runs[i]->as<Runnable>()->run(quiet, &machine);
      if (!outcome.failure.empty())
        throw AgreedError(validation.cases[i]["case"].get<std::string>() + ": " + outcome.failure);
      validation.cases[i]["all_seconds"].push_back(world.all_reduce(outcome.seconds, Reduction::max));
    }
  }
  return validation;
}

void Validation::merge(const Json& report) {
  for (const Json& one : report.at("skipped")) {
    if (std::ranges::count(skipped, one) == 0) skipped.push_back(one);
  }
  for (const Json& one : report.at("cases")) {
    auto place = std::ranges::find_if(cases, [&](const Json& other) { return other["case"] == one["case"]; });
    while (place != cases.end() && (*place)["case"] == one["case"] && (*place)["layout"] != one["layout"]) ++place;
    if (place == cases.end() || (*place)["case"] != one["case"]) {
      cases.insert(place, one);
    } else {
      for (const Json& seconds : one["all_seconds"]) (*place)["all_seconds"].push_back(seconds);
    }
  }
}

Report Validation::report() const {
  Json json{{"format", "halocline-validation/1"}, {"cases", cases}, {"skipped", skipped}};
  if (cases.empty()) return {.json = json};
  for (Json& one : json["cases"]) add_errors(one);
  json.update(statistics_of(json["cases"]));
  json["advice"] = advice_of(json["cases"]);

  std::map<std::string, std::vector<std::string>> by_reason;
  for (const Json& one : skipped)
    by_reason[one["reason"]].push_back(
        fmt::format("{} in {}", one["case"].get<std::string>(), one["layout"].get<std::string>()));
  std::vector<std::string> items;
  for (const auto& [reason, names] : by_reason)
    items.push_back(fmt::format("{}{}: {}", names[0],
                                names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "", reason));
  return {.json = json, .text = case_table(json["cases"]) + '\n' + summary_text(json) + bullet_list("Not run:", items)};
}

}  // namespace halocline::drivers
