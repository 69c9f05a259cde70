#include "run.hpp"

#include <fmt/format.h>

#include <halocline/base/statistics.hpp>
#include <halocline/base/tables/text_file.hpp>

#include "formats/npy.hpp"
#include "projections.hpp"
#include "report.hpp"
#include "schedule.hpp"
#include "workloads/job_clock.hpp"
#include "workloads/memory.hpp"

namespace halocline::drivers::mlfit {
namespace {

Sample get_sample(const Context& context, const Problem& problem, Timers& timers) {
  const Source& source = problem.source;
  const auto scope = timers.time(source.path.empty() ? "generate" : "read");
  if (!source.path.empty()) return read_sample(context, problem.file, source);
  check_memory(*context.world, fmt::format("with {} events", source.events),
               memory_of_ranks(problem, source.events, context.world->size()));
  return generate_sample(context, problem.file, source);
}

Json time_evaluations(Objective& objective, const Values& start, Index count, Timers& timers) {
  const auto scope = timers.time("evaluate");
  const Stopwatch watch;
  double nll = 0;
  for (Index i = 0; i < count; ++i) nll = objective.evaluate(start, {}).nll.value;
  return {{"nll", nll}, {"seconds_per_evaluation", watch.seconds() / static_cast<double>(count)}};
}

void add_fit(const Context& context, const Problem& problem, Objective& objective, Timers& timers, Checksum& checksum,
             Outcome& outcome) {
  const Fit fit = fit_model(objective, problem, timers);
  for (const std::string& warning : fit.warnings) context.warn(warning);
  outcome.result.update(fit_json(objective.sample().file, fit));
  if (!fit.failure.empty()) outcome.failure = "the fit is not valid: " + fit.failure;
  checksum.add(fit.values());
  checksum.add(fit.covariance);

  const auto scope = timers.time("project");
  outcome.result["projections"] = project(context, objective, fit.values(), static_cast<int>(problem.bins));
}

/// A fit that is not valid does not take the place of one that is.
void save_result(const Context& context, const Problem& problem, Outcome& outcome) {
  const std::string& path = problem.output_path;
  Json json{{"format", "halocline-fit/1"}, {"model", problem.file.path}};
  if (!problem.source.path.empty()) json["data"] = problem.source.path;
  json.update(outcome.result);
  outcome.failure += context.on_root([&] {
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
                     NpyHeader{.shape = {problem.source.events, std::ssize(problem.file.observables)}}.data_bytes());
  Timers timers(world);
  const Sample sample = get_sample(context, problem, timers);

  auto allocating = timers.time("allocate");
  Objective objective(context, sample, timers);
  allocating.stop();

  JobClock clock(context);
  auto preparing = timers.time("prepare");
  const Values start = objective.start();
  const Evaluation first = objective.evaluate(start, {});
  if (first.bad_events > 0) throw InputError(objective.explain(start, "at the start values"));
  preparing.stop();

  Outcome outcome{.result = {{"valid", true}}};
  outcome.result.update(sample_json(sample));
  outcome.result["nll_start"] = first.nll.value;
  Checksum checksum;
  if (problem.evaluations > 0) {
    outcome.result.update(time_evaluations(objective, start, problem.evaluations, timers));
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
