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

Schedule make_schedule(const Job& job, Index events, const Placement& placement) {
  struct Step {
    const char* kind;
    double cost;
    Index count;
    Index sums;
  };
  const Model model = job.model.free_model();
  const Passes passes = expected_passes(job);
  std::vector<Step> steps{{pass_kinds[0].name, setup_cost(model), 1, 0}};
  for (const auto& [name, request, count] : pass_kinds)
    steps.push_back({name, pass_cost(model, request), passes.*count, pass_sums(model, request)});
  if (job.evaluations == 0) steps.push_back({pass_kinds[0].name, binning_cost, std::ssize(model.ranges), 2 * job.bins});
  std::erase_if(steps, [](const Step& step) { return step.count == 0 || step.cost == 0; });

  Schedule schedule{.ranks = static_cast<int>(placement.size()), .uniform = true};
  if (job.evaluations == 0) {  // from a poor start, a fit takes up to three or four times as many
    schedule.doubts = {{"the fit starts near its minimum, and takes the usual number of passes", 0.2, 0.9}};
  }
  for (const Step& step : steps) schedule.total_work += step.cost * static_cast<double>(step.count * events);
  schedule.program_of = [steps, events, placement, bytes = event_bytes(model),
                         densities = densities_of(model)](int rank) {
    const auto ranks = static_cast<int>(placement.size());
    const Index own = Deal{rank, ranks}.share(events);
    const auto busiest = static_cast<double>(
        std::min(own, divide_up(divide_up(own, block_events), placement[rank].threads) * block_events));
    Program program;
    for (const auto& [kind, cost, count, sums] : steps) {
      Program pass;
      pass.emplace_back(op::Compute{.kind = normalising_kind, .units = densities, .dispatches = 0});
      const auto all = static_cast<double>(own);
      if (own > 0)
        pass.emplace_back(
            op::Compute{kind, cost * busiest, bytes * all, cost * all, 1, busiest * placement[rank].threads / all});
      if (ranks > 1 && sums > 0)
        pass.emplace_back(
            op::Collective{op::Collective::Kind::all_reduce, {.count = ranks}, sums * Index{sizeof(ExactSum)}});
      program.emplace_back(op::Repeat{count, std::move(pass)});
    }
    return program;
  };
  return schedule;
}

std::function<double(int rank)> memory_of_ranks(const Job& job, Index events, int ranks) {
  return [=, bytes = event_bytes(job.model.free_model())](int rank) {
    return bytes * static_cast<double>(Deal{rank, ranks}.share(events));
  };
}

Calibration make_calibration(const AnySpace& any_space, const NamedModel& typical,
                             const std::vector<double>& working_set_bytes) {
  return with_space(any_space, [&](auto space) -> Calibration {
    // Arithmetic hides the memory's speed, so one size beyond a core's own caches serves for all.
    const double bytes = working_set_bytes[working_set_bytes.size() / 2];
    const NamedModel named = typical.scaled_to(1);
    const Model model = named.free_model();
    Values truth;
    for (const Parameter& parameter : named.free_parameters()) truth.push_back(*parameter.truth);

    const Index each = divide_up(static_cast<Index>(bytes / event_bytes(model)) + 1, block_events) * block_events;
    const Events events(each * space.concurrency(), static_cast<int>(model.ranges.size()), false);
    generate(space, model, truth, 0, {}, events);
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
