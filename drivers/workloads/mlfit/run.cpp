#include "run.hpp"

#include <numeric>

#include <fmt/format.h>

#include <halocline/base/npy.hpp>
#include <halocline/base/statistics.hpp>
#include <halocline/base/tables/text_file.hpp>
#include <halocline/solvers/likelihood/schedule.hpp>

#include "workloads/execution.hpp"
#include "workloads/job_clock.hpp"

namespace halocline::drivers::mlfit {
namespace {

using likelihood::Objective;
using likelihood::Team;
using likelihood::Truth;

Truth truth_of(const Context& context, const Problem& problem) {
  Truth truth(problem.model, static_cast<double>(problem.source.events));
  for (const std::string& warning : truth.warnings()) context.warn(warning);
  return truth;
}

void check_memory(const Context& context, const Problem& problem, const Truth& truth) {
  std::vector<likelihood::SampleSize> sizes;
  for (const double events : truth.mean_events()) sizes.push_back({.events = std::llround(std::min(events, 1e17))});
  const int threads = context.world->topology().placement[0].threads;
  context.check_memory(
      fmt::format("with {:.0f} events", std::reduce(truth.mean_events().begin(), truth.mean_events().end())),
      memory_of_ranks(problem, sizes, context.world->size(), threads));
}

Dataset get_data(const Context& context, const Problem& problem, const Team& team) {
  const Source& source = problem.source;
  if (!source.paths.empty()) return team.timed("read", [&] { return read_data(context, problem.model, source); });
  return team.timed("generate", [&] {
    const Truth truth = truth_of(context, problem);
    check_memory(context, problem, truth);
    return truth.draw(team, source.seed, source.poisson);
  });
}

Json time_evaluations(Objective& objective, Index count) {
  const likelihood::Values start = objective.start();
  const Stopwatch watch;
  double nll = 0;
  objective.team().timed("evaluate", [&] {
    for (Index i = 0; i < count; ++i) nll = objective.evaluate(start, {}).nll.value;
  });
  return {{"nll", nll}, {"seconds_per_evaluation", watch.seconds() / static_cast<double>(count)}};
}

void add_toys(const Context& context, const Problem& problem, const Team& team, const Truth& truth, Outcome& outcome) {
  const std::vector<likelihood::Toy> toys = team.timed("toys", [&] {
    return fit_toys(space_of(context.backend), *context.world, truth, problem.toys, problem.source.seed,
                    problem.options);
  });
  Checksum checksum{outcome.checksum};
  for (const likelihood::Toy& toy : toys) {
    for (const likelihood::ToyEstimate& estimate : toy.estimates)
      checksum.add(std::array{estimate.value, estimate.error});
  }
  outcome.checksum = checksum.bits;
  const auto valid = std::ranges::count(toys, "", &likelihood::Toy::failure);
  if (valid < std::ssize(toys)) {
    const auto first = std::ranges::find_if(toys, [](const auto& toy) { return !toy.failure.empty(); });
    const std::string remark = fmt::format("{} of {} toys have no valid fit; the first, because {}",
                                           std::ssize(toys) - valid, toys.size(), first->failure);
    valid < 2 ? void(outcome.failure = remark) : context.warn(remark + ". The figures leave them out");
  }
  outcome.result["toys"] = toys_json(truth, toys);
}

/// With any toys at the fitted values.
void add_fit(const Context& context, const Problem& problem, Objective& objective, Outcome& outcome) {
  const likelihood::Fit fit = fit_model(objective, problem.options);
  for (const std::string& warning : fit.warnings) context.warn(warning);
  outcome.result.update(fit_json(objective.data().model, fit));
  if (!fit.failure.empty()) outcome.failure = "the fit is not valid: " + fit.failure;
  Checksum checksum;
  checksum.add(fit.values());
  checksum.add(fit.covariance);
  outcome.checksum = checksum.bits;
  if (problem.toys > 0 && fit.failure.empty())
    add_toys(context, problem, objective.team(), Truth(objective.data(), fit.values()), outcome);
}

Outcome fit_data(const Context& context, const Problem& problem, const Team& team) {
  const Dataset data = get_data(context, problem, team);
  refuse_if(problem.toys > 0 && data.weighted(), "--toys cannot draw events that have weights");
  for (const likelihood::Sample& sample : data.samples) {
    for (const std::string& warning : sample.warnings) context.warn(warning);
  }
  Objective objective = team.timed("allocate", [&] { return Objective(team, data); });

  JobClock clock(context);
  Outcome outcome{.result = {{"valid", true}}};
  outcome.result.update(census_json(data));
  outcome.result["nll_start"] = team.timed("prepare", [&] { return objective.check_start(); });
  if (problem.evaluations > 0) {
    outcome.result.update(time_evaluations(objective, problem.evaluations));
  } else {
    add_fit(context, problem, objective, outcome);
  }
  outcome.seconds = clock.stop();
  outcome.checksum ^= objective.path().bits;
  const auto [values, gradients, hessians] = objective.passes();
  outcome.result["passes"] = {{"value", values}, {"gradient", gradients}, {"hessian", hessians}};
  if (!problem.events_path.empty()) team.timed("save", [&] { save_events(context, data, problem.events_path); });
  return outcome;
}

Outcome study_toys(const Context& context, const Problem& problem, const Team& team) {
  JobClock clock(context);
  const Truth truth = team.timed("prepare", [&] { return truth_of(context, problem); });
  check_memory(context, problem, truth);
  Outcome outcome{.result = {{"valid", true}}};
  add_toys(context, problem, team, truth, outcome);
  outcome.seconds = clock.stop();
  return outcome;
}

/// A fit that is not valid does not take the place of one that is.
void save_result(const Context& context, const Problem& problem, Outcome& outcome) {
  const std::string& path = problem.output_path;
  Json json{{"format", fit_format}, {"model", problem.model.path}};
  if (!problem.source.paths.empty()) json["data"] = data_json(problem);
  json.update(outcome.result);
  outcome.failure += context.from_root([&] {
    if (const StoredFit stored = outcome.failure.empty() ? StoredFit{} : read_stored_fit(path);
        stored.valid && stored.has_estimates)
      return fmt::format("; {} keeps the valid fit that it had", path);
    write_json(path, json);
    return std::string();
  });
}

}  // namespace

StoredFit read_stored_fit(const std::filesystem::path& path) {
  if (!std::filesystem::exists(path)) return {};
  const Json json = Json::parse(read_text(path), nullptr, false, true);
  if (!json.is_object()) return {};
  return {.valid = json.contains("valid") && json["valid"] == true,
          .has_estimates = json.contains("parameters") || json.contains("toys")};
}

Json data_json(const Problem& problem) {
  const std::vector<likelihood::SampleModel>& samples = problem.model.samples;
  if (samples[0].name.empty()) return problem.source.paths[0];
  Json paths;
  for (const std::string& path : problem.source.paths) paths[samples[paths.size()].name] = path;
  return paths;
}

Outcome run_problem(const Context& context, const Problem& problem) {
  const Communicator& world = *context.world;
  context.check_room(
      problem.events_path,
      NpyHeader{.shape = {problem.source.events, std::ssize(problem.model.samples[0].observables)}}.data_bytes());
  Timers timers(world);
  const Team team(space_of(context.backend), world, &timers);
  Outcome outcome = problem.toys > 0 && !problem.toys_follow_fit ? study_toys(context, problem, team)
                                                                 : fit_data(context, problem, team);
  outcome.result["valid"] = outcome.failure.empty();
  if (!problem.output_path.empty()) save_result(context, problem, outcome);
  outcome.timing = timing_json(timers.summary(), world.all_reduce(outcome.seconds, Reduction::max));
  outcome.result_text = result_text(outcome.result, outcome.timing);
  return outcome;
}

}  // namespace halocline::drivers::mlfit
