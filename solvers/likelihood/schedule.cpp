#include <halocline/kernels/likelihood/likelihood.hpp>
#include <halocline/kernels/likelihood/sampling.hpp>
#include <halocline/solvers/likelihood/schedule.hpp>

namespace halocline::likelihood {
namespace {

struct PassKind {
  const char* name;  // in a machine file, where its unit is an operation on an event
  Request request;
  Index Passes::* count;
};

const std::array<PassKind, 4> pass_kinds{{{"mlfit/value", {}, &Passes::values},
                                          {"mlfit/scores", {1, true}, &Passes::scores},
                                          {"mlfit/gradient", {1}, &Passes::gradients},
                                          {"mlfit/hessian", {2}, &Passes::hessians}}};

double event_bytes(const Model& model) {
  return static_cast<double>(model.ranges.size() + cached_columns(model)) * sizeof(double);
}

/// The operations that binning an event in one observable is worth. On Zen 3 that takes 1.9 ns, an eighth of the
/// benchmark model's pass for a value.
constexpr double binning_cost = 20;

/// Before each pass, one thread of each rank checks and normalises every density. The unit is a density.
constexpr const char* normalising_kind = "mlfit/normalise";

double densities_of(const Model& model) { return static_cast<double>(model.species.size() * model.ranges.size()); }

/// Passes of one kind over one sample.
struct Step {
  const char* kind;
  double cost;
  Index count;
  Index sums;
  Index events;
  double bytes;  // an event
  double densities;
};

std::vector<Step> steps_of(const Job& job, const Passes& passes, const std::vector<SampleSize>& sizes, bool projects) {
  std::vector<Step> steps;
  for (auto size = sizes.begin(); const SampleModel& sample : job.model.free_samples()) {
    const Model& model = sample.indexed;
    // Normalising takes three integrals a density, and a histogram one more for each bin along its observable.
    const double axis_bins = std::pow(static_cast<double>(size->bins), 1 / static_cast<double>(model.ranges.size()));
    const auto add = [&](const char* kind, double cost, Index count, Index sums) {
      if (count > 0 && cost > 0)
        steps.push_back(
            {kind, cost, count, sums, size->events, event_bytes(model), densities_of(model) * (1 + axis_bins / 3)});
    };
    add(pass_kinds[0].name, setup_cost(model), 1, 0);
    for (const auto& [name, request, count] : pass_kinds)
      add(name, pass_cost(model, request), passes.*count, pass_sums(model, request));
    if (projects) add(pass_kinds[0].name, binning_cost, std::ssize(model.ranges), 2 * job.options.bins);
    ++size;
  }
  return steps;
}

/// All ranks and threads share each pass.
void append_fit(const std::vector<Step>& steps, const Deal& deal, int threads, Program& program) {
  for (const Step& step : steps) {
    const Index own = deal.share(step.events);
    const auto all = static_cast<double>(own);
    const auto busiest =
        static_cast<double>(std::min(own, divide_up(divide_up(own, block_events), threads) * block_events));
    Program pass;
    pass.emplace_back(op::Compute{.kind = normalising_kind, .units = step.densities, .dispatches = 0});
    if (own > 0)
      pass.emplace_back(
          op::Compute{step.kind, step.cost * busiest, step.bytes * all, step.cost * all, 1, busiest * threads / all});
    if (deal.ranks > 1 && step.sums > 0)
      pass.emplace_back(
          op::Collective{op::Collective::Kind::all_reduce, {.count = deal.ranks}, step.sums * Index{sizeof(ExactSum)}});
    program.emplace_back(op::Repeat{step.count, std::move(pass)});
  }
}

/// Each thread has whole toys.
void append_toys(const std::vector<Step>& steps, Index own_toys, int threads, Program& program) {
  if (own_toys == 0) return;
  const auto own = static_cast<double>(own_toys);
  const auto busiest = static_cast<double>(divide_up(own_toys, threads));
  for (const Step& step : steps) {
    const auto passes = static_cast<double>(step.count);
    const double units = step.cost * static_cast<double>(step.events) * passes;
    program.emplace_back(
        op::Compute{.kind = normalising_kind, .units = step.densities * passes * busiest, .dispatches = 0});
    if (step.events > 0) {
      program.emplace_back(op::Compute{step.kind, units * busiest,
                                       step.bytes * static_cast<double>(step.events * threads), units * own, 0,
                                       busiest * threads / own});
    }
  }
}

}  // namespace

/// Counted in fits of the benchmark model (16 free parameters) to 20,000 to 600,000 events, with three seeds. Newton's
/// steps took 7 or 8 values, 6 or 7 gradients, one of them with scores, and 2 or 3 Hessians; these are the upper ends.
/// With numeric derivatives, Hesse takes n^2 values and Migrad took 40 a parameter. Minos took 14 to 17 n a parameter.
Passes expected_passes(const Job& job) {
  if (job.evaluations > 0) return {.values = 1 + job.evaluations};
  const auto n = std::ssize(job.model.free_parameters());
  Passes passes = job.options.numeric_gradient ? Passes{.values = 40 * n + n * n}
                                               : Passes{.values = 8, .scores = 1, .gradients = 6, .hessians = 3};
  if (job.weighted) ++passes.scores;
  passes.values += std::ssize(job.options.minos) * 15 * n;
  return passes;
}

Schedule make_schedule(const Job& job, const std::vector<SampleSize>& sizes, const Placement& placement) {
  const auto ranks = static_cast<int>(placement.size());
  const auto fit = job.toys == 0 || job.toys_follow_fit
                       ? steps_of(job, expected_passes(job), sizes, job.evaluations == 0)
                       : std::vector<Step>{};
  // Three of Newton's steps; and drawing an event costs about as much as two values of a small model.
  const bool by_newton = job.options.minos.empty() && !job.options.numeric_gradient;
  const std::vector<Step> toy =
      steps_of(job, by_newton ? Passes{.values = 2, .hessians = 3} : expected_passes(job), sizes, false);
  Schedule schedule{.ranks = ranks, .uniform = true};
  if (job.evaluations == 0) {  // from a poor start, a fit takes up to three or four times as many
    schedule.doubts = {{"the fit starts near its minimum, and takes the usual number of passes", 0.2, 0.9}};
  }
  for (const auto& [steps, times] : {std::pair(&fit, Index{1}), {&toy, job.toys}}) {
    for (const Step& step : *steps)
      schedule.total_work += step.cost * static_cast<double>(step.count * step.events) * static_cast<double>(times);
  }
  schedule.program_of = [fit, toy, toys = job.toys, placement, ranks](int rank) {
    Program program;
    append_fit(fit, {rank, ranks}, placement[rank].threads, program);
    append_toys(toy, even_cut(toys, ranks, rank + 1) - even_cut(toys, ranks, rank), placement[rank].threads, program);
    return program;
  };
  return schedule;
}

std::function<double(int rank)> memory_of_ranks(const Job& job, const std::vector<SampleSize>& sizes, int ranks,
                                                int threads) {
  return [=, samples = job.model.free_samples(), toys = std::min<Index>(job.toys, threads)](int rank) {
    double bytes = 0;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      const Index events = std::max(Deal{rank, ranks}.share(sizes[i].events), toys * sizes[i].events);
      bytes += event_bytes(samples[i].indexed) * static_cast<double>(events);
    }
    return bytes;
  };
}

Calibration make_calibration(const AnySpace& any_space, const NamedModel& typical,
                             const std::vector<double>& working_set_bytes) {
  return with_space(any_space, [&](auto space) -> Calibration {
    // Arithmetic hides the memory's speed, so one size beyond a core's own caches serves for all.
    const double bytes = working_set_bytes[working_set_bytes.size() / 2];
    const NamedModel named = typical.scaled_to(1);
    const SampleModel sample = named.free_samples()[0];
    const Model model = sample.indexed;
    Values parameters;
    for (const Parameter& parameter : named.free_parameters()) parameters.push_back(*parameter.truth);
    const Values truth = values_of(sample.quantities, parameters);

    const Index each = divide_up(static_cast<Index>(bytes / event_bytes(model)) + 1, block_events) * block_events;
    const Events events(each * space.concurrency(), static_cast<int>(model.ranges.size()), false);
    Generator(model, truth).draw(space, {}, {}, events);
    const auto idle =
        std::make_shared<Likelihood>(space, model, Events(0, static_cast<int>(model.ranges.size()), false));
    return [=, kernel = std::make_shared<Likelihood>(space, model, events)](const CostTimer& time) {
      time(normalising_kind, bytes, densities_of(model), [&] {
        if (!find_undefined(model, truth) && !integral_signs(model, truth).empty())
          idle->evaluate(space, truth, {}, [](std::span<ExactSum>) {});
      });
      for (const PassKind& kind : pass_kinds) {
        time(kind.name, bytes, pass_cost(model, kind.request) * static_cast<double>(each),
             [&] { kernel->evaluate(space, truth, kind.request, [](std::span<ExactSum>) {}); });
      }
    };
  });
}

}  // namespace halocline::likelihood
