#include "run.hpp"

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

Sample get_sample(const Context& context, const Problem& problem, Timers& timers) {
  const Source& source = problem.source;
  const auto scope = timers.time(source.path.empty() ? "generate" : "read");
  if (!source.path.empty()) return read_sample(context, problem.model, source);
  context.check_memory(fmt::format("with {} events", source.events),
                       memory_of_ranks(problem, source.events, context.world->size()));
  return generate_sample(space_of(context.backend), *context.world, problem.model, source.events, source.seed,
                         source.poisson);
}

Json time_evaluations(Objective& objective, Index count, Timers& timers) {
  const likelihood::Values start = objective.start();
  const auto scope = timers.time("evaluate");
  const Stopwatch watch;
  double nll = 0;
  for (Index i = 0; i < count; ++i) nll = objective.evaluate(start, {}).nll.value;
  return {{"nll", nll}, {"seconds_per_evaluation", watch.seconds() / static_cast<double>(count)}};
}

void add_fit(const Context& context, const Problem& problem, Objective& objective, Timers& timers, Checksum& checksum,
             Outcome& outcome) {
  const likelihood::Fit fit = fit_model(objective, problem.options, timers);
  for (const std::string& warning : fit.warnings) context.warn(warning);
  outcome.result.update(fit_json(objective.sample().model, fit));
  if (!fit.failure.empty()) outcome.failure = "the fit is not valid: " + fit.failure;
  checksum.add(fit.values());
  checksum.add(fit.covariance);

  const auto scope = timers.time("project");
  outcome.result["projections"] = projections_json(objective, fit.values(), static_cast<int>(problem.bins));
}

/// A fit that is not valid does not take the place of one that is.
void save_result(const Context& context, const Problem& problem, Outcome& outcome) {
  const std::string& path = problem.output_path;
  Json json{{"format", fit_format}, {"model", problem.model.path}};
  if (!problem.source.path.empty()) json["data"] = problem.source.path;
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
  return {.valid = json.contains("valid") && json["valid"] == true, .has_estimates = json.contains("parameters")};
}

Outcome run_problem(const Context& context, const Problem& problem) {
  const Communicator& world = *context.world;
  context.check_room(problem.events_path,
                     NpyHeader{.shape = {problem.source.events, std::ssize(problem.model.observables)}}.data_bytes());
  Timers timers(world);
  const Sample sample = get_sample(context, problem, timers);

  for (const std::string& warning : sample.warnings) context.warn(warning);
  auto allocating = timers.time("allocate");
  Objective objective(space_of(context.backend), world, sample, timers);
  allocating.stop();

  JobClock clock(context);
  auto preparing = timers.time("prepare");
  const double nll_start = objective.check_start();
  preparing.stop();

  Outcome outcome{.result = {{"valid", true}}};
  outcome.result.update(sample_json(sample));
  outcome.result["nll_start"] = nll_start;
  Checksum checksum;
  if (problem.evaluations > 0) {
    outcome.result.update(time_evaluations(objective, problem.evaluations, timers));
  } else {
    add_fit(context, problem, objective, timers, checksum, outcome);
  }
  outcome.seconds = clock.stop();
  outcome.checksum = checksum.bits ^ objective.path().bits;
  const auto [values, gradients, hessians] = objective.passes();
  outcome.result.update({{"valid", outcome.failure.empty()},
                         {"passes", {{"value", values}, {"gradient", gradients}, {"hessian", hessians}}}});

  if (!problem.events_path.empty()) {
    const auto scope = timers.time("save");
    save_events(context, sample, problem.events_path);
  }
  if (!problem.output_path.empty()) save_result(context, problem, outcome);
  outcome.timing = timing_json(timers.summary(), world.all_reduce(outcome.seconds, Reduction::max));
  outcome.result_text = result_text(outcome.result, outcome.timing);
  return outcome;
}

}  // namespace halocline::drivers::mlfit
